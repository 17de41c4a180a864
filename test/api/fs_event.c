/* File events, on every system. */
#include "watching.h"

static struct watch watch;
static struct watch other;

static void never_called(uv_fs_event_t *handle, const char *name, int events, int status) {
  FAIL("%p was told of %s: %d, %d", (void *)handle, name, events, status);
}

TEST(writing_a_file_is_a_change_under_its_own_name) {
  create_directory("dir");
  append_line("dir/file");
  EXPECT_OK(watch_start(&watch, "dir/file", 0));
  for (int round = 0; round < 3; round++) {
    append_line("dir/file");
    EXPECT_EQ(watch.calls, 0);
    watch_await(&watch, "file");
    EXPECT_EQ(watch.events, UV_CHANGE);
    watch_forget(&watch);
  }
  close_all(loop);
}

TEST(removing_or_moving_a_file_is_a_rename) {
  append_line("removed");
  append_line("moved");
  EXPECT_OK(watch_start(&watch, "removed", 0));
  EXPECT_OK(watch_start(&other, "moved", 0));
  EXPECT_OK(remove("removed"));
  move_entry("moved", "elsewhere");
  RUN_UNTIL(loop, watch.events & other.events & UV_RENAME);
  EXPECT(watch_saw(&watch, "removed") && watch_saw(&other, "moved"));
  EXPECT(uv_is_active(HANDLE_OF(&watch)));
  close_all(loop);
}

TEST(a_file_watch_ignores_its_neighbours) {
  append_line("file");
  append_line("file2");
  EXPECT_OK(watch_start(&watch, "file", 0));
  EXPECT_OK(watch_start(&other, "file2", 0));
  append_line("file2");
  watch_await(&other, "file2");
  uv_run(loop, UV_RUN_NOWAIT);
  EXPECT_EQ(watch.calls, 0);
  close_all(loop);
}

TEST(a_new_entry_is_a_rename_in_its_directory) {
  create_directory("dir");
  EXPECT_OK(watch_start(&watch, "dir", 0));
  append_line("dir/new");
  watch_await(&watch, watches_name_entries() ? "new" : "dir");
  EXPECT(watch.events & UV_RENAME);
  close_all(loop);
}

TEST(a_directory_names_the_entries_that_change) {
  SKIP_IF(!watches_name_entries(), "this system does not say which entry changed");
  append_line("written");
  append_line("old");
  append_line("removed");
  EXPECT_OK(watch_start(&watch, ".", 0));
  append_line("written");
  RUN_UNTIL(loop, watch_saw(&watch, "written") && watch.events & UV_CHANGE);
  move_entry("old", "n\xC3\xBC");
  EXPECT_OK(remove("removed"));
  watch_await(&watch, "old");
  watch_await(&watch, "n\xC3\xBC");
  watch_await(&watch, "removed");
  close_all(loop);
}

TEST(only_a_recursive_watch_sees_into_subdirectories) {
  SKIP_IF(!watches_name_entries(), "this system cannot watch subdirectories");
  SKIP_IF(under_wine(), "Wine reports nothing below the top folder");
  DIFFERS("recursive-watch");
  create_directory("a");
  create_directory("a/b");
  EXPECT_OK(watch_start(&watch, ".", UV_FS_EVENT_RECURSIVE));
  EXPECT_OK(watch_start(&other, ".", 0));
  append_line("a/b/file");
  append_line("last");
  watch_await(&watch, "a/b/file");
  watch_await(&other, "last");
  EXPECT(!strstr(other.names, "file"));
  close_all(loop);
}

TEST(stopping_one_watch_of_a_file_leaves_the_other) {
  append_line("file");
  EXPECT_OK(watch_start(&watch, "file", 0));
  EXPECT_OK(watch_start(&other, "./file", 0));
  append_line("file");
  RUN_UNTIL(loop, watch.calls && other.calls);
  EXPECT_OK(uv_fs_event_stop(&watch.handle));
  watch_forget(&watch);
  watch_forget(&other);
  append_line("file");
  watch_await(&other, "file");
  EXPECT_EQ(watch.calls, 0);
  close_all(loop);
}

static uv_fs_event_t *rivals[2];

static void free_handle(uv_handle_t *handle) {
  free(handle);
}

static void close_rivals(uv_fs_event_t *handle, const char *name, int events, int status) {
  EXPECT(handle == rivals[0] || handle == rivals[1]);
  EXPECT(events && !status);
  CLOSE(rivals[0], free_handle);
  CLOSE(rivals[1], free_handle);
  note("%s", name ? "called" : "nameless");
}

TEST(closing_from_a_callback_drops_the_events_still_to_come) {
  create_directory("dir");
  for (size_t i = 0; i < COUNT_OF(rivals); i++) {
    rivals[i] = malloc(sizeof *rivals[i]);
    EXPECT_OK(uv_fs_event_init(loop, rivals[i]));
    EXPECT_OK(uv_fs_event_start(rivals[i], close_rivals, "dir", 0));
  }
  append_line("dir/one");
  append_line("dir/two");
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_NOTES("called");
}

TEST(a_stopped_handle_can_watch_another_path) {
  append_line("first");
  append_line("second");
  EXPECT_OK(watch_start(&watch, "first", 0));
  uv_fs_event_t handle;
  EXPECT_OK(uv_fs_event_init(loop, &handle));
  for (int round = 0; round < 3; round++) {
    EXPECT_OK(uv_fs_event_start(&handle, never_called, "second", 0));
    append_line("second");
    EXPECT_OK(uv_fs_event_stop(&handle));
  }
  append_line("first");
  watch_await(&watch, "first");
  close_all(loop);
}

TEST(only_an_active_referenced_watch_keeps_the_loop_alive) {
  EXPECT_OK(watch_start(&watch, ".", UV_FS_EVENT_WATCH_ENTRY | UV_FS_EVENT_STAT));
  EXPECT(uv_loop_alive(loop));
  uv_unref(HANDLE_OF(&watch));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  uv_ref(HANDLE_OF(&watch));
  EXPECT_OK(uv_fs_event_stop(&watch.handle));
  EXPECT_OK(uv_fs_event_stop(&watch.handle));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  close_all(loop);
}

TEST(starting_fails_for_a_missing_path_or_an_active_handle) {
  EXPECT_ERROR(watch_start(&watch, "missing", 0), UV_ENOENT);
  EXPECT(!uv_is_active(HANDLE_OF(&watch)));
  EXPECT_ERROR(uv_fs_event_start(&watch.handle, never_called, "", 0), UV_ENOENT);
  EXPECT_OK(uv_fs_event_start(&watch.handle, never_called, ".", 0));
  EXPECT_ERROR(uv_fs_event_start(&watch.handle, never_called, ".", 0), UV_EINVAL);
  close_all(loop);
}

TEST(starting_refuses_missing_arguments_and_a_closing_handle) {
  DIFFERS("watch-arguments");
  EXPECT_ERROR(watch_start(&watch, NULL, 0), UV_EINVAL);
  EXPECT_ERROR(uv_fs_event_start(&watch.handle, NULL, ".", 0), UV_EINVAL);
  CLOSE(&watch, NULL);
  EXPECT_ERROR(uv_fs_event_start(&watch.handle, never_called, ".", 0), UV_EINVAL);
  close_all(loop);
}

TEST(an_active_handle_gives_its_path_back) {
  create_directory("dir");
  EXPECT_OK(watch_start(&watch, "./dir", 0));
  char path[8];
  size_t size = 5;
  EXPECT_ERROR(uv_fs_event_getpath(&watch.handle, path, &size), UV_ENOBUFS);
  EXPECT_EQ(size, 6);
  EXPECT_OK(uv_fs_event_getpath(&watch.handle, path, &size));
  EXPECT_STR(path, "./dir");
  EXPECT_EQ(size, 5);
  EXPECT_ERROR(uv_fs_event_getpath(&watch.handle, NULL, &size), UV_EINVAL);
  EXPECT_OK(uv_fs_event_stop(&watch.handle));
  EXPECT_ERROR(uv_fs_event_getpath(&watch.handle, path, &size), UV_EINVAL);
  EXPECT_EQ(size, 0);
  close_all(loop);
}

TEST(each_of_many_watches_hears_of_its_own_file) {
  static struct watch watches[100];
  char names[COUNT_OF(watches)][8];
  for (size_t i = 0; i < COUNT_OF(watches); i++) {
    (void)snprintf(names[i], sizeof names[i], "%u", (unsigned)i);
    append_line(names[i]);
  }
  for (size_t i = 0; i < COUNT_OF(watches); i++)
    EXPECT_OK(watch_start(&watches[i], names[i], 0));
  for (size_t i = 0; i < COUNT_OF(watches); i += 2)
    append_line(names[i]);
  for (size_t i = 0; i < COUNT_OF(watches); i += 2)
    watch_await(&watches[i], names[i]);
  for (size_t i = 1; i < COUNT_OF(watches); i += 2)
    EXPECT_EQ(watches[i].calls, 0);
  close_all(loop);
}
