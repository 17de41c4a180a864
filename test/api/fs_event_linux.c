/* File events from inotify: their exact sequence, overflow, and recursive watches. */
#include <sys/syscall.h>
#include <unistd.h>

#include "watch_tree.h"

static struct watch watch;

static void start_recursive(void) {
  need_inotify();
  DIFFERS("recursive-watch");
  EXPECT_OK(watch_start(&watch, "top", UV_FS_EVENT_RECURSIVE));
}

static void create_directories(const char *const *paths) {
  for (; *paths; paths++)
    create_directory(*paths);
}
#define CREATE_DIRECTORIES(...) create_directories((const char *const[]){__VA_ARGS__, NULL})

/* inotify merges an event only with the one just before it. */
static void overflow_the_queue(void) {
  FILE *setting = fopen("/proc/sys/fs/inotify/max_queued_events", "r");
  char text[32];
  SKIP_IF(!setting || !fgets(text, sizeof text, setting), "the queue's size is unknown");
  EXPECT_OK(fclose(setting));
  long size = strtol(text, NULL, 10);
  SKIP_IF(size > 200000, "the queue is too large to fill quickly");
  append_line("top/0");
  append_line("top/1");
  for (long i = 0; i < size; i++)
    EXPECT_OK(chmod(i % 2 ? "top/1" : "top/0", 0600));
}

static void note_event(uv_fs_event_t *handle, const char *name, int events, int status) {
  EXPECT(handle && !status);
  note("%s:%s%s", name, events & UV_RENAME ? "r" : "", events & UV_CHANGE ? "c" : "");
}

TEST(a_directory_reports_each_event_in_order) {
  need_inotify();
  create_directory("top");
  uv_fs_event_t handle;
  EXPECT_OK(uv_fs_event_init(loop, &handle));
  EXPECT_OK(uv_fs_event_start(&handle, note_event, "top", 0));
  append_line("top/a");
  move_entry("top/a", "top/b");
  EXPECT_OK(unlink("top/b"));
  EXPECT_OK(chmod("top", 0700));
  EXPECT_OK(rmdir("top"));
  uv_run(loop, UV_RUN_ONCE);
  EXPECT_NOTES("a:r a:c a:r b:r b:r top:rc top:r top:r");
  close_all(loop);
}

TEST(an_overflow_is_reported_to_every_watch) {
  need_inotify();
  DIFFERS("watch-overflow");
  static struct watch quiet;
  CREATE_DIRECTORIES("top", "quiet");
  EXPECT_OK(watch_start(&watch, "top", 0));
  EXPECT_OK(watch_start(&quiet, "quiet", 0));
  overflow_the_queue();
  RUN_UNTIL(loop, watch.losses && quiet.losses);
  EXPECT_EQ(quiet.events, UV_CHANGE);
  expect_watched_as(&watch, "top/after", "after");
  close_all(loop);
}

TEST(a_recursive_watch_starts_silently_and_reports_each_event_once) {
  CREATE_DIRECTORIES("top", "top/a", "top/a/b");
  append_line("top/a/old");
  start_recursive();
  EXPECT_OK(chmod("top/a/b", 0700));
  finish_work(loop);
  EXPECT_STR(watch.names, "|a/b|");
  expect_watched_as(&watch, "top/a/b/file", "a/b/file");
  close_all(loop);
}

TEST(files_made_before_their_directory_was_watched_are_reported) {
  create_directory("top");
  start_recursive();
  CREATE_DIRECTORIES("top/a", "top/a/b");
  append_line("top/a/b/early");
  finish_work(loop);
  EXPECT_STR(watch.names, "|a|a/b|a/b/early|");
  expect_watched_as(&watch, "top/a/b/late", "a/b/late");
  close_all(loop);
}

TEST(a_recursive_watch_follows_directories_in_around_and_out) {
  CREATE_DIRECTORIES("top", "top/a", "tree", "tree/deep");
  start_recursive();
  move_entry("tree", "top/tree");
  expect_watched_as(&watch, "top/tree/deep/1", "tree/deep/1");
  move_entry("top/tree", "top/a/moved");
  expect_watched_as(&watch, "top/a/moved/deep/2", "a/moved/deep/2");
  move_entry("top/a/moved", "gone");
  expect_watched_as(&watch, "gone/deep/3", NULL);
  close_all(loop);
}

TEST(a_directory_moved_into_one_not_yet_watched_is_kept) {
  CREATE_DIRECTORIES("top", "top/a", "top/a/b");
  start_recursive();
  create_directory("top/new");
  move_entry("top/a", "top/new/a");
  expect_watched_as(&watch, "top/new/a/b/file", "new/a/b/file");
  close_all(loop);
}

TEST(exchanged_directories_exchange_their_names) {
  CREATE_DIRECTORIES("top", "top/a", "top/b");
  start_recursive();
  int exchange = 2;
  SKIP_IF(syscall(SYS_renameat2, AT_FDCWD, "top/a", AT_FDCWD, "top/b", exchange) < 0,
          "this file system cannot exchange names");
  expect_watched_as(&watch, "top/a/1", "a/1");
  expect_watched_as(&watch, "top/b/2", "b/2");
  close_all(loop);
}

TEST(a_recursive_watch_does_not_follow_links) {
  CREATE_DIRECTORIES("top", "outside");
  EXPECT_OK(symlink("../outside", "top/out"));
  EXPECT_OK(symlink(".", "top/self"));
  start_recursive();
  expect_watched_as(&watch, "outside/file", NULL);
  close_all(loop);
}

TEST(a_recursive_watch_outlasts_a_change_of_directory) {
  create_directory("top");
  start_recursive();
  EXPECT_OK(chdir("top"));
  create_directory("a");
  expect_watched_as(&watch, "a/file", "a/file");
  close_all(loop);
}

TEST(a_recursive_watch_catches_up_after_an_overflow) {
  CREATE_DIRECTORIES("top", "top/a", "top/a/old", "top/leaving");
  start_recursive();
  overflow_the_queue();
  create_directory("top/a/new");
  move_entry("top/a/old", "top/renamed");
  move_entry("top/leaving", "left");
  RUN_UNTIL(loop, watch.losses);
  expect_watched_as(&watch, "top/a/new/1", "a/new/1");
  expect_watched_as(&watch, "top/renamed/2", "renamed/2");
  expect_watched_as(&watch, "left/3", NULL);
  close_all(loop);
}

TEST(overlapping_recursive_watches_are_independent) {
  static struct watch inner;
  CREATE_DIRECTORIES("top", "top/a", "top/a/b");
  start_recursive();
  EXPECT_OK(watch_start(&inner, "top/a", UV_FS_EVENT_RECURSIVE));
  expect_watched_as(&watch, "top/a/b/1", "a/b/1");
  EXPECT_STR(inner.names, "|b/1|");
  EXPECT_OK(uv_fs_event_stop(&inner.handle));
  expect_watched_as(&watch, "top/a/b/2", "a/b/2");
  close_all(loop);
}

enum {
  LETTERS = 3,
  PATH_SIZE = 64
};

static unsigned next_random(unsigned *state) {
  *state = *state * 1103515245U + 12345U;
  return *state >> 16;
}

static void random_path(unsigned *state, char path[PATH_SIZE]) {
  memcpy(path, next_random(state) % 6 ? "top" : "out", sizeof "top");
  char *end = path + 3;
  for (unsigned depth = 1 + next_random(state) % 3; depth > 0; depth--) {
    *end++ = '/';
    *end++ = (char)('a' + next_random(state) % LETTERS);
  }
  *end = '\0';
}

/* NOLINTNEXTLINE(misc-no-recursion): it is bounded by the path's size. */
static void expect_tree_watched(const char *directory) {
  char path[PATH_SIZE];
  if (access(directory, F_OK) < 0 || snprintf(path, sizeof path, "%s/f", directory) >= PATH_SIZE)
    return;
  expect_watched_as(&watch, path, *path == 't' ? path + strlen("top/") : NULL);
  EXPECT_OK(unlink(path));
  for (int letter = 0; letter < LETTERS; letter++) {
    path[strlen(path) - 1] = (char)('a' + letter);
    expect_tree_watched(path);
  }
}

TEST(any_burst_of_changes_leaves_exactly_the_tree_watched) {
  CREATE_DIRECTORIES("top", "out");
  start_recursive();
  unsigned state = 1;
  for (int burst = 0; burst < 40; burst++) {
    for (int step = 0; step < 40; step++) {
      char from[PATH_SIZE];
      char to[PATH_SIZE];
      random_path(&state, from);
      random_path(&state, to);
      /* Many of these fail, which is as good a step as any. */
      switch (next_random(&state) % 4) {
      case 0: (void)mkdir(from, 0700); break;
      case 1: (void)rmdir(from); break;
      default: (void)rename(from, to);
      }
    }
    expect_tree_watched("top");
    expect_tree_watched("out");
  }
  close_all(loop);
}

static void note_and_restart(uv_fs_event_t *handle, const char *name, int events, int status) {
  EXPECT_OK(status);
  note("%s:%d", name, events);
  if (strcmp(name, "one") == 0)
    create_directory("top/three");
  EXPECT_OK(uv_fs_event_stop(handle));
  EXPECT_OK(uv_fs_event_start(handle, note_and_restart, handle->data, 0));
}

static void start_restarting(uv_fs_event_t *handle, const char *path) {
  need_inotify();
  handle->data = (char *)path;
  EXPECT_OK(uv_fs_event_init(test_loop(), handle));
  EXPECT_OK(uv_fs_event_start(handle, note_and_restart, path, 0));
}

TEST(a_callback_that_restarts_its_watch_loses_no_event) {
  uv_fs_event_t handle;
  create_directory("top");
  start_restarting(&handle, "top");
  create_directory("top/one");
  create_directory("top/two");
  uv_run(loop, UV_RUN_NOWAIT);
  uv_run(loop, UV_RUN_NOWAIT);
  EXPECT_NOTES("one:1 two:1 three:1");
  close_all(loop);
}

TEST(a_restart_on_a_replaced_file_drops_the_events_of_the_old_one) {
  uv_fs_event_t handle;
  append_line("file");
  append_line("new");
  start_restarting(&handle, "file");
  move_entry("new", "file");
  uv_run(loop, UV_RUN_NOWAIT);
  uv_run(loop, UV_RUN_NOWAIT);
  EXPECT_NOTES("file:2");
  close_all(loop);
}
