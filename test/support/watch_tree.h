/* For tests of recursive watches on Linux, which scan a large tree bit by bit. */
#ifndef TEST_WATCH_TREE_H
#define TEST_WATCH_TREE_H

#include <dirent.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "watching.h"

enum {
  FILLERS = 1100 /* a directory with this many entries is always listed on the pool */
};

static inline void need_inotify(void) {
  SKIP_IF(!watches_use_inotify(), "this build does not use inotify");
}

static inline void fill_directory(const char *directory) {
  append_line("filler");
  for (int i = 0; i < FILLERS; i++) {
    char path[64];
    (void)snprintf(path, sizeof path, "%s/filler%d", directory, i);
    EXPECT_OK(link("filler", path));
  }
  EXPECT_OK(unlink("filler"));
}

/* Waits until a change gets a later time than any made so far. */
static inline void await_clock_tick(void) {
  struct timespec now;
  struct timespec coarse;
  EXPECT_OK(clock_gettime(CLOCK_REALTIME, &now));
  do {
    uv_sleep(1);
    EXPECT_OK(clock_gettime(CLOCK_REALTIME_COARSE, &coarse));
  } while (coarse.tv_sec == now.tv_sec ? coarse.tv_nsec <= now.tv_nsec
                                       : coarse.tv_sec < now.tv_sec);
}

/* Runs a loop with an active watch until it has no job, no event and no work of its own left. */
static inline void finish_work(uv_loop_t *loop) {
  uv_run(loop, UV_RUN_NOWAIT);
  while (loop->active_reqs.count > 0 || uv_backend_timeout(loop) == 0)
    uv_run(loop, UV_RUN_ONCE);
}

/* How many inotify watches this process holds. */
static inline int kernel_watches(void) {
  int count = 0;
  DIR *descriptors = opendir("/proc/self/fdinfo");
  EXPECT(descriptors);
  for (const struct dirent *entry; (entry = readdir(descriptors));) {
    char text[512];
    (void)snprintf(text, sizeof text, "/proc/self/fdinfo/%s", entry->d_name);
    FILE *file = entry->d_name[0] == '.' ? NULL : fopen(text, "r");
    while (file && fgets(text, sizeof text, file))
      count += strncmp(text, "inotify wd:", strlen("inotify wd:")) == 0;
    EXPECT(!file || fclose(file) == 0);
  }
  EXPECT_OK(closedir(descriptors));
  return count;
}

/* Making the file `path` is reported to `watch` as `name` and nothing else, or if that is NULL not
 * at all. */
static inline void expect_watched_as(struct watch *watch, const char *path, const char *name) {
  finish_work(watch->handle.loop);
  EXPECT_OK(watch->error);
  watch_forget(watch);
  EXPECT_OK(mknod(path, S_IFREG | 0600, 0));
  finish_work(watch->handle.loop);
  EXPECT_EQ(watch->calls, name != NULL);
  EXPECT(!name || watch_saw(watch, name));
}

#endif
