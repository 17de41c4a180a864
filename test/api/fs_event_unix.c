/* File events on Unix: attributes, links and fork. */
#include <sys/wait.h>
#include <unistd.h>

#include "watching.h"

static struct watch watch;

TEST(new_permissions_are_a_change) {
  append_line("file");
  EXPECT_OK(watch_start(&watch, "file", 0));
  EXPECT_OK(chmod("file", 0600));
  watch_await(&watch, "file");
  EXPECT_EQ(watch.events, UV_CHANGE);
  close_all(loop);
}

TEST(a_watch_of_a_link_follows_it_and_keeps_its_own_name) {
  DIFFERS("watch-own-name");
  static struct watch direct;
  append_line("file");
  EXPECT_OK(symlink("file", "link"));
  EXPECT_OK(watch_start(&direct, "file", 0));
  EXPECT_OK(watch_start(&watch, "link", 0));
  append_line("file");
  watch_await(&direct, "file");
  watch_await(&watch, "link");
  close_all(loop);
}

TEST(a_watch_outlasts_a_change_of_directory) {
  append_line("file");
  create_directory("dir");
  EXPECT_OK(watch_start(&watch, "file", 0));
  EXPECT_OK(chdir("dir"));
  for (int round = 0; round < 2; round++) {
    append_line("../file");
    watch_await(&watch, "file");
    EXPECT_EQ(watch.events, UV_CHANGE);
    watch_forget(&watch);
  }
  close_all(loop);
}

TEST(parent_and_forked_child_each_keep_the_watch) {
  append_line("file");
  EXPECT_OK(watch_start(&watch, "file", 0));
  uv_run(loop, UV_RUN_NOWAIT);
  pid_t child = fork();
  if (child == 0) {
    EXPECT_OK(uv_loop_fork(loop));
    append_line("file");
    watch_await(&watch, "file");
    close_all(loop);
    _exit(0);
  }
  int status;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  watch_await(&watch, "file");

  watch_forget(&watch);
  append_line("file");
  watch_await(&watch, "file");
  EXPECT_EQ(watch.events, UV_CHANGE);
  close_all(loop);
}
