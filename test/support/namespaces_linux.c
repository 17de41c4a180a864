#include "namespaces.h"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <unistd.h>

static void put_text(const char *path, const char *text) {
  int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
  SKIP_IF(file < 0, "namespaces are not allowed: a user namespace has no privileges");
  EXPECT_EQ(write(file, text, strlen(text)), strlen(text));
  EXPECT_OK(close(file));
}

static void become_root(void) {
  char users[32], groups[32];
  (void)snprintf(users, sizeof users, "0 %u 1", (unsigned)geteuid());
  (void)snprintf(groups, sizeof groups, "0 %u 1", (unsigned)getegid());
  SKIP_IF(unshare(CLONE_NEWUSER) != 0, "namespaces are not allowed");
  put_text("/proc/self/setgroups", "deny");
  put_text("/proc/self/uid_map", users);
  put_text("/proc/self/gid_map", groups);
}

void enter_namespaces(void) {
  if (unshare(CLONE_NEWNS | CLONE_NEWNET) != 0) {
    become_root();
    SKIP_IF(unshare(CLONE_NEWNS | CLONE_NEWNET) != 0, "namespaces are not allowed");
  }
  SKIP_IF(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0,
          "namespaces are not allowed: no mounting");
  struct ifreq interface = {.ifr_name = "lo", .ifr_flags = IFF_UP};
  int any = socket(AF_INET, SOCK_DGRAM, 0);
  EXPECT_OK(ioctl(any, SIOCSIFFLAGS, &interface));
  EXPECT_OK(close(any));
}

void overlay_file(const char *path, const char *text) {
  static unsigned count;
  char name[32];
  (void)snprintf(name, sizeof name, "overlay-%u", count++);
  put_text(name, text);
  EXPECT_OK(mount(name, path, NULL, MS_BIND, NULL));
}
