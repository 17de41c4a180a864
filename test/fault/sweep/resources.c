/* The children and folders of a scenario on Unix, and finding leaks. */
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

enum {
  MOST_CHILDREN = 16
};

static uv_pid_t children[MOST_CHILDREN];
static int child_count;

void own_child(uv_pid_t pid) {
  EXPECT_LT(child_count, MOST_CHILDREN);
  children[child_count++] = pid;
}

void release_resources(void) {
  for (int i = 0; i < child_count; i++)
    if (waitpid(children[i], NULL, WNOHANG) == 0)
      EXPECT(kill(children[i], SIGKILL) == 0 && waitpid(children[i], NULL, 0) > 0);
  if (waitpid(-1, NULL, WNOHANG) != -1)
    FAIL("a child was left behind");
  child_count = 0;
}

void enter_new_folder(const char *name) {
  EXPECT(mkdir(name, 0755) == 0 && chdir(name) == 0);
}

void leave_folder(void) {
  EXPECT_OK(chdir(".."));
}

int fault_status(const struct fault *fault) {
  return -fault->error;
}

static int count_descriptors(void) {
  struct pollfd all[MOST_DESCRIPTORS];
  for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
    all[fd] = (struct pollfd){.fd = fd};
  EXPECT_GE(poll(all, MOST_DESCRIPTORS, 0), 0);
  int count = 0;
  for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
    count += !(all[fd].revents & POLLNVAL);
  return count;
}

void scenario_try(const struct scenario *scenario, const struct fault *fault, struct tally *tally) {
  int descriptors = count_descriptors();
  inject_prepare(fault, tally);
  scenario_run(scenario, fault, tally);
  uv_library_shutdown();
  EXPECT_EQ(blocks_in_use(), 0);
  EXPECT_EQ(count_descriptors(), descriptors);
}
