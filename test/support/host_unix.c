/* The harness's needs, on Unix. */
#ifndef _GNU_SOURCE
#  define _GNU_SOURCE
#endif

#include "host.h"
#include "test.h"

#include <ftw.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

bool host_find_program(const char *name, char path[HOST_PATH_SIZE]) {
  return realpath("/proc/self/exe", path) || realpath(name, path);
}

bool host_make_folder(char path[HOST_PATH_SIZE]) {
  const char *parent = getenv("TMPDIR");
  char pattern[HOST_PATH_SIZE];
  (void)snprintf(pattern, sizeof pattern, "%s/xuv-test-XXXXXX", parent ? parent : "/tmp");
  /* Some tests go on as another user. */
  return mkdtemp(pattern) && chmod(pattern, 0755) == 0 && realpath(pattern, path);
}

bool host_enter_folder(const char *path) {
  return chdir(path) == 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
  (void)status, (void)type, (void)place;
  (void)remove(path);
  return 0;
}

void host_remove_folder(const char *path) {
  nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void *host_shared_memory(size_t size) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

void host_prepare_process(int timeout) {
  /* Check handles the first three, and whoever started us may ignore the others. */
  static const int signals[] = {SIGALRM, SIGINT, SIGTERM, SIGPIPE, SIGHUP, SIGQUIT};
  (void)timeout;
  for (size_t i = 0; i < COUNT_OF(signals); i++)
    (void)signal(signals[i], SIG_DFL);
}

int host_run_alone(const char *program, const char *name) {
  int status = -1;
  pid_t child = fork();
  if (child == 0)
    _exit(execl(program, program, name, (char *)NULL));
  bool exited = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);
  return exited ? WEXITSTATUS(status) : -1;
}

bool on_windows(void) {
  return false;
}

bool under_wine(void) {
  return false;
}

bool as_root(void) {
  return geteuid() == 0;
}
