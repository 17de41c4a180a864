/* What the switch needs to know of this process, from /proc. */
#include "embedded.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void read_own_path(char path[PATH_MAX]) {
  ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - 1);
  if (length < 0)
    refuse("/proc/self/exe: %s", strerror(errno));
  path[length] = '\0';
}

/* Without /proc no process can tell, and one that is some other program must not be stopped. */
bool process_runs(const char *path) {
  struct stat own, named;
  /* Under qemu-user, only opening this name gives the emulated program. */
  int file = open("/proc/self/exe", O_PATH | O_CLOEXEC);
  if (file < 0)
    return false;
  bool is_same = fstat(file, &own) == 0 && stat(path, &named) == 0 && own.st_dev == named.st_dev &&
                 own.st_ino == named.st_ino;
  close(file);
  return is_same;
}

/* A loop has an epoll descriptor, and one that closes on exec cannot have been inherited. */
bool process_has_loop(void) {
  static const char epoll[] = "anon_inode:[eventpoll]";
  DIR *folder = opendir("/proc/self/fd");
  if (folder == NULL)
    refuse("/proc/self/fd: %s", strerror(errno));
  bool found = false;
  for (const struct dirent *entry; !found && (entry = readdir(folder)) != NULL;) {
    char target[sizeof epoll];
    found = readlinkat(dirfd(folder), entry->d_name, target, sizeof target) == sizeof epoll - 1 &&
            memcmp(target, epoll, sizeof epoll - 1) == 0 &&
            fcntl((int)strtol(entry->d_name, NULL, 10), F_GETFD) == FD_CLOEXEC;
  }
  closedir(folder);
  return found;
}

static void *checked(void *memory) {
  if (memory == NULL)
    refuse("%s", strerror(errno));
  return memory;
}

static void remove_dropin_from_preloads(void) {
  const char *old = getenv("LD_PRELOAD");
  if (old == NULL)
    return;
  char *entries = checked(strdup(old)), *list = checked(calloc(strlen(old) + 2, 1));
  char *end = list, *rest;
  for (char *text = entries, *entry; (entry = strtok_r(text, ": ", &rest)) != NULL; text = NULL) {
    if (!strstr(entry, "/" DROPIN_NAME) && !strstr(entry, DROPIN_ALIAS))
      end = stpcpy(stpcpy(end, end == list ? "" : ":"), entry);
  }
  if (setenv("LD_PRELOAD", list, 1) != 0)
    refuse("cannot set LD_PRELOAD: %s", strerror(errno));
  free(entries);
  free(list);
}

/* Only glibc hands the arguments to a constructor. */
static char **read_arguments(void) {
  FILE *file = checked(fopen("/proc/self/cmdline", "re"));
  char **words = NULL;
  for (size_t count = 0;; count++) {
    size_t room = 0;
    words = (char **)checked(realloc((void *)words, (count + 1) * sizeof *words));
    words[count] = NULL;
    if (getdelim(&words[count], &room, '\0', file) >= 0)
      continue;
    if (!feof(file) || fclose(file) != 0)
      refuse("/proc/self/cmdline: %s", strerror(errno));
    free(words[count]);
    words[count] = NULL;
    return words;
  }
}

void process_restart(void) {
  char path[PATH_MAX];
  read_own_path(path);
  remove_dropin_from_preloads();
  if (setenv("XUV_EMBEDDED", path, 1) == 0)
    execv(path, read_arguments());
  refuse("cannot start %s again: %s", path, strerror(errno));
}
