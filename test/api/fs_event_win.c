/* File events on Windows, where one file has many spellings. */
#include "watching.h"

static struct watch watch;

TEST(a_file_is_watched_whatever_the_case_of_its_name) {
  append_line("Mixed.txt");
  EXPECT_OK(watch_start(&watch, ".\\MIXED.TXT", 0));
  append_line("mixed.txt");
  watch_await(&watch, "MIXED.TXT");
  close_all(loop);
}

TEST(a_change_made_through_a_short_name_is_reported_by_the_long_one) {
  static struct watch file;
  const char *name = "a rather long name.text";
  char short_name[MAX_PATH];
  append_line(name);
  SKIP_IF(!GetShortPathNameA(name, short_name, sizeof short_name) || !strchr(short_name, '~'),
          "this volume has no short names");
  EXPECT_OK(watch_start(&watch, ".", 0));
  EXPECT_OK(watch_start(&file, name, 0));
  append_line(short_name);
  watch_await(&watch, name);
  watch_await(&file, name);
  close_all(loop);
}

TEST(a_burst_is_reported_whole_or_as_lost) {
  EXPECT_OK(watch_start(&watch, ".", 0));
  char name[128];
  for (int i = 0; i < 200; i++) {
    (void)snprintf(name, sizeof name, "%0100d", i);
    append_line(name);
  }
  RUN_UNTIL(loop, watch.losses || watch.calls >= 200);
  EXPECT_OK(watch.error);
  close_all(loop);
}

TEST(removing_a_watched_folder_is_a_rename) {
  SKIP_IF(under_wine(), "Wine does not report the removal of a watched folder");
  create_directory("dir");
  EXPECT_OK(watch_start(&watch, "dir", 0));
  EXPECT(RemoveDirectoryA("dir"));
  watch_await(&watch, "dir");
  EXPECT_EQ(watch.events, UV_RENAME);
  close_all(loop);
}
