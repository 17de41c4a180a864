/* Watches of many folders, which on macOS share one stream of FSEvents. */
#include <sys/wait.h>
#include <unistd.h>

#include "watching.h"

static struct watch watches[600];

static const char *path_of(size_t index, const char *rest) {
  static char path[64];
  (void)snprintf(path, sizeof path, "%u/%u%s", (unsigned)index % 40, (unsigned)index, rest);
  return path;
}

static void create_folders(size_t count) {
  SKIP_IF(!watches_name_entries(), "this system does not say which entry changed");
  for (size_t i = 0; i < count; i++) {
    char group[12];
    (void)snprintf(group, sizeof group, "%u", (unsigned)i);
    if (i < 40)
      create_directory(group);
    create_directory(path_of(i, ""));
  }
}

TEST(hundreds_of_folders_each_hear_only_of_their_own_entries) {
  size_t count = COUNT_OF(watches);
  create_folders(count);
  for (size_t i = 0; i < count; i++)
    EXPECT_OK(watch_start(&watches[i], path_of(i, ""), 0));
  for (size_t i = 0; i < count; i += 2)
    append_line(path_of(i, "/file"));
  for (size_t i = 0; i < count; i += 2)
    watch_await(&watches[i], "file");
  for (size_t i = 1; i < count; i += 2)
    EXPECT(!watch_saw(&watches[i], "file"));
  close_all(loop);
}

TEST(no_change_is_lost_while_other_watches_start_and_stop) {
  create_folders(24);
  for (size_t i = 0; i < 24; i++) {
    EXPECT_OK(watch_start(&watches[i], path_of(i, ""), 0));
    append_line(path_of(i, "/first"));
  }
  for (size_t i = 0; i < 24; i++)
    watch_await(&watches[i], "first");
  for (size_t i = 23; i > 0; i--) {
    append_line(path_of(i - 1, "/second"));
    EXPECT_OK(uv_fs_event_stop(&watches[i].handle));
    watch_await(&watches[i - 1], "second");
  }
  close_all(loop);
}

TEST(a_folder_is_told_apart_from_its_parent_and_from_a_longer_name) {
  create_folders(0);
  create_directory("a");
  create_directory("a/b");
  create_directory("a/bc");
  EXPECT_OK(watch_start(&watches[0], "a/b", 0));
  EXPECT_OK(watch_start(&watches[1], "a/bc", 0));
  EXPECT_OK(watch_start(&watches[2], "a", 0));
  append_line("a/bc/longer");
  append_line("a/outer");
  append_line("a/b/inner");
  watch_await(&watches[0], "inner");
  watch_await(&watches[1], "longer");
  watch_await(&watches[2], "outer");
  EXPECT(!strstr(watches[0].names, "longer") && !strstr(watches[2].names, "inner"));
  EXPECT_OK(uv_fs_event_stop(&watches[2].handle));
  append_line("a/b/later");
  watch_await(&watches[0], "later");
  close_all(loop);
}

TEST(a_watched_folder_that_is_moved_reports_its_own_name) {
  create_directory("dir");
  EXPECT_OK(watch_start(&watches[0], "dir", 0));
  move_entry("dir", "elsewhere");
  watch_await(&watches[0], "dir");
  EXPECT(watches[0].events & UV_RENAME);
  close_all(loop);
}

TEST(a_forked_child_still_hears_of_a_folder_and_leaves_its_parent_the_watch) {
  create_directory("dir");
  EXPECT_OK(watch_start(&watches[0], "dir", 0));
  pid_t child = fork();
  if (child == 0) {
    EXPECT_OK(uv_loop_fork(loop));
    append_line("dir/child");
    RUN_UNTIL(loop, watches[0].calls);
    close_all(loop);
    _exit(uv_loop_close(loop) != 0);
  }
  int status;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  append_line("dir/parent");
  watch_await(&watches[0], watches_name_entries() ? "parent" : "dir");
  close_all(loop);
}
