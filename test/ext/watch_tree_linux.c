/* Recursive watches of large trees: what is done later and on the pool, and that nothing is missed
 * meanwhile. */
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "gate.h"
#include "namespaces.h"
#include "watch_tree.h"

static struct watch watch;
static struct watch other;

/* The directory `top`, with a/b/old and a/b/kept in it, of which a start watches only `top`. */
static void create_tree(void) {
  need_inotify();
  create_directory("top");
  create_directory("top/a");
  create_directory("top/a/b");
  append_line("top/a/b/old");
  append_line("top/a/b/kept");
  fill_directory("top");
  await_clock_tick();
}

static void start(void) {
  EXPECT_OK(watch_start(&watch, "top", UV_FS_EVENT_RECURSIVE));
}

static void start_and_finish(void) {
  start();
  finish_work(test_loop());
  EXPECT_EQ(watch.calls, 0);
}

static const char *numbered(const char *directory, int number) {
  static char path[64];
  (void)snprintf(path, sizeof path, "%s/%d", directory, number);
  return path;
}

static void create_directories(const char *parent, int count) {
  for (int i = 0; i < count; i++)
    EXPECT_OK(mkdir(numbered(parent, i), 0700));
}

/* A disk can take many seconds to make and remove thousands of directories. */
static void work_in_memory(void) {
  need_inotify();
  enter_namespaces();
  create_directory("memory");
  SKIP_IF(mount("none", "memory", "tmpfs", 0, NULL) != 0, "namespaces are not allowed: no tmpfs");
  EXPECT_OK(chdir("memory"));
}

static int read_setting(const char *path) {
  FILE *setting = fopen(path, "r");
  char text[32];
  SKIP_IF(!setting || !fgets(text, sizeof text, setting), "the queue's size is unknown");
  EXPECT_OK(fclose(setting));
  return (int)strtol(text, NULL, 10);
}

static int more_than_the_queue_holds(void) {
  int size = read_setting("/proc/sys/fs/inotify/max_queued_events");
  SKIP_IF(size > 20000, "the queue is too large to fill quickly");
  SKIP_IF(read_setting("/proc/sys/fs/inotify/max_user_watches") < 3 * size,
          "too few descriptors: inotify watches");
  return size + 100;
}

TEST(a_large_start_returns_early_and_ends_silently) {
  create_tree();
  start();
  EXPECT_EQ(kernel_watches(), 1);
  finish_work(loop);
  EXPECT_EQ(kernel_watches(), 3);
  EXPECT_EQ(watch.calls, 0);
  expect_watched_as(&watch, "top/a/b/file", "a/b/file");
  close_all(loop);
}

TEST(a_file_written_before_its_directory_is_watched_is_reported) {
  create_tree();
  start();
  append_line("top/a/b/old");
  finish_work(loop);
  EXPECT_STR(watch.names, "|a/b/old|");
  EXPECT_EQ(watch.events, UV_CHANGE);
  EXPECT_EQ(watch.losses, 0);
  close_all(loop);
}

TEST(entries_made_before_their_directory_is_watched_are_reported) {
  create_tree();
  start();
  create_directory("top/a/b/c");
  append_line("top/a/b/c/new");
  finish_work(loop);
  EXPECT_STR(watch.names, "|a/b|a/b/c|a/b/c/new|");
  EXPECT(watch.events & UV_RENAME);
  EXPECT_EQ(watch.losses, 1);
  close_all(loop);
}

TEST(a_file_removed_before_its_directory_is_watched_is_a_loss) {
  create_tree();
  start();
  EXPECT_OK(unlink("top/a/b/old"));
  finish_work(loop);
  EXPECT_STR(watch.names, "|a/b|");
  EXPECT_EQ(watch.losses, 1);
  close_all(loop);
}

TEST(events_go_on_while_the_scan_waits_for_the_pool) {
  create_tree();
  occupy_pool(loop);
  start();
  settle(loop);
  append_line("top/file");
  watch_await(&watch, "file");
  EXPECT_EQ(kernel_watches(), 1);
  gate_open();
  expect_watched_as(&watch, "top/a/b/file", "a/b/file");
  close_all(loop);
}

static void create_large_subdirectory(void) {
  need_inotify();
  create_directory("top");
  create_directory("top/a");
  create_directory("top/a/b");
  fill_directory("top/a");
}

static void rename_after_listing(uv_check_t *check) {
  if (check->loop->active_reqs.count > 0)
    return;
  move_entry("top/a", "top/z");
  CLOSE(check, NULL);
}

/* The scan goes on after the check callback, and so before it can read of the rename. */
TEST(a_subdirectory_that_is_looked_up_by_a_stale_path_is_looked_up_again) {
  create_large_subdirectory();
  start();
  RUN_UNTIL(loop, loop->active_reqs.count > 0);
  uv_check_t check;
  EXPECT_OK(uv_check_init(loop, &check));
  EXPECT_OK(uv_check_start(&check, rename_after_listing));
  watch_await(&watch, "z");
  expect_watched_as(&watch, "top/z/b/file", "z/b/file");
  close_all(loop);
}

/* The listing has the old path, and comes back after the events of the rename have been read. */
TEST(a_directory_renamed_while_its_listing_waits_is_listed_again) {
  create_large_subdirectory();
  occupy_pool(loop);
  start();
  settle(loop);
  move_entry("top/a", "top/z");
  create_directory("top/a");
  watch_await(&watch, "z");
  gate_open();
  expect_watched_as(&watch, "top/z/b/file", "z/b/file");
  EXPECT_EQ(kernel_watches(), 4);
  close_all(loop);
}

TEST(a_renamed_directory_is_not_scanned_again) {
  create_tree();
  start_and_finish();
  move_entry("top/a", "top/a longer name");
  finish_work(loop);
  EXPECT_STR(watch.names, "|a|a longer name|");
  expect_watched_as(&watch, "top/a longer name/b/file", "a longer name/b/file");
  close_all(loop);
}

TEST(a_late_loop_gives_each_change_the_name_that_it_had) {
  create_tree();
  start_and_finish();
  move_entry("top/a", "top/x");
  EXPECT_OK(unlink("top/x/b/old"));
  move_entry("top/x", "top/y");
  create_directory("top/x");
  EXPECT_OK(unlink("top/y/b/kept"));
  finish_work(loop);
  EXPECT_STR(watch.names, "|a|x|x/b/old|x|y|x|y/b/kept|");
  close_all(loop);
}

TEST(exchanged_directories_are_not_scanned_again) {
  create_tree();
  create_directory("top/z");
  append_line("top/z/file");
  await_clock_tick();
  start_and_finish();
  int exchange = 2;
  SKIP_IF(syscall(SYS_renameat2, AT_FDCWD, "top/a", AT_FDCWD, "top/z", exchange) < 0,
          "this file system cannot exchange names");
  EXPECT_OK(unlink("top/z/b/old"));
  finish_work(loop);
  EXPECT_STR(watch.names, "|a|z|z|a|z/b/old|");
  expect_watched_as(&watch, "top/a/new", "a/new");
  close_all(loop);
}

TEST(a_large_tree_that_moves_in_is_reported_whole_and_released_when_it_leaves) {
  work_in_memory();
  create_directory("top");
  create_directory("tree");
  create_directories("tree", 3000);
  start_and_finish();
  move_entry("tree", "top/tree");
  uv_run(loop, UV_RUN_NOWAIT);
  EXPECT_LT(kernel_watches(), 1000);
  finish_work(loop);
  EXPECT_EQ(watch.calls, 1 + 3000);
  EXPECT_EQ(kernel_watches(), 2 + 3000);

  move_entry("top/tree", "tree");
  uv_run(loop, UV_RUN_NOWAIT);
  EXPECT_GT(kernel_watches(), 1000);
  expect_watched_as(&watch, "tree/2999/file", NULL);
  EXPECT_EQ(kernel_watches(), 1);
  close_all(loop);
}

static void expect_other_undisturbed(void) {
  append_line("quiet/file");
  finish_work(test_loop());
  EXPECT_EQ(other.losses, 0);
  EXPECT(watch_saw(&other, "file"));
  EXPECT_EQ(kernel_watches(), 1);
}

TEST(stopping_more_watches_than_the_queue_holds_events_disturbs_no_other) {
  work_in_memory();
  int count = more_than_the_queue_holds();
  create_directory("quiet");
  create_directory("top");
  create_directories("top", count);
  EXPECT_OK(watch_start(&other, "quiet", 0));

  start();
  finish_work(loop);
  EXPECT_EQ(kernel_watches(), 2 + count);
  EXPECT_OK(uv_fs_event_stop(&watch.handle));
  expect_other_undisturbed();

  watch_forget(&other);
  uv_fs_event_t *handles = calloc((size_t)count, sizeof *handles);
  for (int i = 0; i < count; i++) {
    EXPECT_OK(uv_fs_event_init(loop, &handles[i]));
    EXPECT_OK(uv_fs_event_start(&handles[i], (uv_fs_event_cb)(void (*)(void))abort,
                                numbered("top", i), 0));
  }
  for (int i = 0; i < count; i++)
    CLOSE(&handles[i], NULL);
  expect_other_undisturbed();
  close_all(loop);
  free(handles);
}

TEST(a_watch_keeps_the_directories_that_a_stopped_one_is_still_releasing) {
  work_in_memory();
  create_tree();
  create_directories("top/a", 2000);
  EXPECT_OK(watch_start(&other, "top", UV_FS_EVENT_RECURSIVE));
  finish_work(loop);
  EXPECT_OK(uv_fs_event_stop(&other.handle));
  start();
  expect_watched_as(&watch, "top/a/1999/file", "a/1999/file");
  EXPECT_EQ(kernel_watches(), 3 + 2000);
  close_all(loop);
}

TEST(a_watch_can_stop_at_any_point_of_its_scan) {
  create_tree();
  create_directories("top/a", 600);
  EXPECT_OK(watch_start(&other, ".", 0));
  bool finished = false;
  for (int iterations = 0; !finished; iterations++) {
    start();
    for (int i = 0; i < iterations && !finished; i++) {
      uv_run(loop, UV_RUN_ONCE);
      finished = loop->active_reqs.count == 0 && uv_backend_timeout(loop) != 0;
    }
    CLOSE(&watch, NULL);
    finish_work(loop);
    EXPECT_EQ(kernel_watches(), 1);
  }
  close_all(loop);
}

TEST(a_stop_does_not_wait_for_a_busy_pool) {
  create_tree();
  occupy_pool(loop);
  start();
  RUN_UNTIL(loop, loop->active_reqs.count == 2);
  CLOSE(&watch, NULL);
  RUN_UNTIL(loop, loop->active_reqs.count == 1);
  gate_open();
  close_all(loop);
}

TEST(the_scan_of_an_unreferenced_watch_does_not_keep_the_loop_alive) {
  create_tree();
  start();
  uv_run(loop, UV_RUN_NOWAIT);
  uv_unref(HANDLE_OF(&watch));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_LT(kernel_watches(), 3);
  uv_ref(HANDLE_OF(&watch));
  expect_watched_as(&watch, "top/a/b/file", "a/b/file");
  close_all(loop);
}

static void note_and_restart(uv_fs_event_t *handle, const char *name, int events, int status) {
  EXPECT(name && events && !status);
  note("%s", name);
  if (strcmp(name, "a/b/old") == 0)
    EXPECT_OK(unlink("top/a/b/kept"));
  EXPECT_OK(uv_fs_event_stop(handle));
  EXPECT_OK(uv_fs_event_start(handle, note_and_restart, "top", UV_FS_EVENT_RECURSIVE));
  EXPECT_EQ(kernel_watches(), 3);
}

TEST(a_callback_that_restarts_its_watch_keeps_the_tree) {
  create_tree();
  uv_fs_event_t handle;
  EXPECT_OK(uv_fs_event_init(loop, &handle));
  EXPECT_OK(uv_fs_event_start(&handle, note_and_restart, "top", UV_FS_EVENT_RECURSIVE));
  finish_work(loop);
  EXPECT_OK(unlink("top/a/b/old"));
  AWAIT_NOTES(loop, "a/b/old a/b/kept");
  close_all(loop);
}

TEST(a_large_tree_catches_up_after_an_overflow) {
  create_tree();
  start_and_finish();
  for (int i = more_than_the_queue_holds(); i > 0; i--)
    EXPECT_OK(chmod(i % 2 ? "top/a/b/old" : "top/a/b/kept", 0600));
  move_entry("top/a/b", "top/moved");
  move_entry("top/a", "left");
  RUN_UNTIL(loop, watch.losses);
  watch_forget(&watch);
  append_line("top/moved/old");
  watch_await(&watch, "moved/old");
  expect_watched_as(&watch, "left/file", NULL);
  EXPECT_EQ(kernel_watches(), 2);
  close_all(loop);
}

TEST(the_directory_under_a_mount_is_watched_once_that_is_gone) {
  work_in_memory();
  create_tree();
  EXPECT_OK(mount("none", "top/a", "tmpfs", 0, NULL));
  start();
  expect_watched_as(&watch, "top/a/mounted", "a/mounted");
  EXPECT_OK(umount("top/a"));
  expect_watched_as(&watch, "top/a/b/file", "a/b/file");
  close_all(loop);
}

TEST(a_mount_of_the_root_within_itself_is_not_followed) {
  work_in_memory();
  create_tree();
  EXPECT_OK(mount("top", "top/a/b", NULL, MS_BIND, NULL));
  start();
  expect_watched_as(&watch, "top/a/file", "a/file");
  EXPECT_EQ(kernel_watches(), 2);
  close_all(loop);
}

TEST(a_scan_ends_if_the_root_is_moved_away) {
  create_tree();
  start();
  move_entry("top", "elsewhere");
  finish_work(loop);
  EXPECT_STR(watch.names, "|top|");
  close_all(loop);
}

TEST(parent_and_forked_child_each_finish_a_scan) {
  SKIP_IF(under_sanitizer() || under_qemu(), "no threads after a threaded process forks");
  create_tree();
  start();
  uv_run(loop, UV_RUN_NOWAIT);
  pid_t child = fork();
  if (child == 0) {
    EXPECT_OK(uv_loop_fork(loop));
    expect_watched_as(&watch, "top/a/b/child", "a/b/child");
    close_all(loop);
    _exit(0);
  }
  int status;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  watch_await(&watch, "a/b/child");
  close_all(loop);
}
