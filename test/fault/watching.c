/* File watching without enough memory, or enough of the kernel's watches. */
#include "watch_tree.h"

#include <stdatomic.h>
#include <sys/inotify.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct watch watch;

/* How many more calls succeed; a negative number is no limit. */
static atomic_int allocations_left = -1;
static atomic_int watches_left = -1;

static bool proc_is_missing;

static bool spend(atomic_int *left) {
  return *left < 0 || (*left > 0 && (*left)-- > 0);
}

static void *failing_malloc(size_t size) {
  return spend(&allocations_left) ? malloc(size) : NULL;
}

static void *failing_realloc(void *block, size_t size) {
  return spend(&allocations_left) ? realloc(block, size) : NULL;
}

static void *failing_calloc(size_t count, size_t size) {
  return spend(&allocations_left) ? calloc(count, size) : NULL;
}

/* Takes the place of the C library's. */
int inotify_add_watch(int fd, const char *name, uint32_t mask) {
  if (proc_is_missing && strncmp(name, "/proc/", strlen("/proc/")) == 0) {
    errno = ENOENT;
    return -1;
  }
  if (spend(&watches_left))
    return (int)syscall(SYS_inotify_add_watch, fd, name, mask);
  errno = ENOSPC;
  return -1;
}

static void set_up(void) {
  EXPECT_OK(uv_replace_allocator(failing_malloc, failing_realloc, failing_calloc, free));
  create_directory("top");
  create_directory("top/a");
  create_directory("top/a/b");
}

static void count_call(uv_fs_event_t *handle, const char *name, int events, int status) {
  EXPECT(name && events && !status);
  ((struct watch *)handle->data)->calls++;
}

/* Starts with none of a resource and then one more each time, until that is enough. */
static void start_on_a_rising_budget(uv_loop_t *loop, atomic_int *left, int shortage) {
  *left = 0;
  int error = watch_start(&watch, "top", UV_FS_EVENT_RECURSIVE);
  EXPECT_ERROR(error, shortage);
  for (int budget = 1; error; budget++) {
    EXPECT_ERROR(error, shortage);
    EXPECT(!uv_loop_alive(loop));
    *left = budget;
    error = uv_fs_event_start(&watch.handle, count_call, "top", UV_FS_EVENT_RECURSIVE);
  }
  *left = -1;
  append_line(watches_name_entries() ? "top/a/b/file" : "top/file");
  RUN_UNTIL(loop, watch.calls);
  close_all(loop);
}

TEST(a_start_without_memory_fails_whole) {
  set_up();
  start_on_a_rising_budget(loop, &allocations_left, UV_ENOMEM);
}

TEST(a_start_without_enough_watches_fails_whole) {
  need_inotify();
  set_up();
  start_on_a_rising_budget(loop, &watches_left, UV_ENOSPC);
}

TEST(a_new_directory_that_cannot_be_watched_is_named_with_the_error) {
  need_inotify();
  set_up();
  EXPECT_OK(watch_start(&watch, "top", UV_FS_EVENT_RECURSIVE));
  watches_left = 0;
  create_directory("top/a/new");
  RUN_UNTIL(loop, watch.error);
  EXPECT_ERROR(watch.error, UV_ENOSPC);
  EXPECT_STR(watch.names, "|a/new|a/new|");
  append_line("top/a/b/file");
  watch_await(&watch, "a/b/file");
  close_all(loop);
}

TEST(a_large_start_that_runs_out_of_watches_keeps_only_the_root) {
  need_inotify();
  set_up();
  fill_directory("top");
  await_clock_tick();
  watches_left = 2;
  EXPECT_OK(watch_start(&watch, "top", UV_FS_EVENT_RECURSIVE));
  finish_work(loop);
  EXPECT_ERROR(watch.error, UV_ENOSPC);
  EXPECT_EQ(watch.calls, 1);
  EXPECT_EQ(kernel_watches(), 1);
  watch_forget(&watch);
  expect_watched_as(&watch, "top/file", "file");
  close_all(loop);
}

TEST(a_large_start_without_memory_says_so_or_misses_nothing) {
  need_inotify();
  set_up();
  fill_directory("top");
  int error = UV_ENOMEM;
  for (int budget = 0; error; budget++) {
    EXPECT_OK(watch_start(&watch, "top", UV_FS_EVENT_RECURSIVE));
    allocations_left = budget;
    finish_work(loop);
    allocations_left = -1;
    error = watch.error;
    EXPECT_ERROR(error, kernel_watches() == 3 && !error ? 0 : UV_ENOMEM);
    close_all(loop);
  }
}

TEST(a_recursive_watch_needs_no_proc) {
  need_inotify();
  set_up();
  proc_is_missing = true;
  EXPECT_OK(watch_start(&watch, "top", UV_FS_EVENT_RECURSIVE));
  create_directory("top/a/b/c");
  expect_watched_as(&watch, "top/a/b/c/file", "a/b/c/file");
  close_all(loop);
}

TEST(events_without_memory_are_reported_as_lost) {
  set_up();
  EXPECT_OK(watch_start(&watch, "top", 0));
  append_line("top/file");
  allocations_left = 0;
  RUN_UNTIL(loop, watch.losses);
  allocations_left = -1;
  EXPECT_EQ(watch.events, UV_CHANGE);
  append_line("top/later");
  watch_await(&watch, watches_name_entries() ? "later" : "top");
  close_all(loop);
}

TEST(twenty_thousand_new_files_are_all_named_or_reported_as_lost) {
  need_inotify();
  create_directory("top");
  append_line("file");
  EXPECT_OK(watch_start(&watch, "top", 0));
  for (int i = 0; i < 20000; i++) {
    char path[16];
    (void)snprintf(path, sizeof path, "top/%d", i);
    EXPECT_OK(link("file", path));
  }
  RUN_UNTIL(loop, watch.losses || watch.calls == 20000);
  close_all(loop);
}

static void note_poll(uv_fs_poll_t *handle, int status, const uv_stat_t *before,
                      const uv_stat_t *after) {
  note("%s:%d>%d", status_name(status), (int)before->st_size, (int)after->st_size);
  CLOSE(handle, NULL);
}

TEST(polling_resumes_when_memory_returns) {
  set_up();
  append_line("file");
  uv_fs_poll_t poll;
  EXPECT_OK(uv_fs_poll_init(loop, &poll));
  allocations_left = 0;
  EXPECT_ERROR(uv_fs_poll_start(&poll, note_poll, "file", 1), UV_ENOMEM);
  allocations_left = -1;
  EXPECT_OK(uv_fs_poll_start(&poll, note_poll, "file", 1));
  RUN_UNTIL(loop, loop->active_reqs.count == 0);

  allocations_left = 0;
  for (int turn = 0; turn < 5; turn++)
    EXPECT(uv_run(loop, UV_RUN_ONCE));
  allocations_left = -1;
  append_line("file");
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_NOTES("ok:5>10");
}
