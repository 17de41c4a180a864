/* Copies that must neither lose a source's bytes nor destroy a target. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "fs.h"

enum {
  PIPED_SIZE = 100000
};

static void feed_fifo(void *unused) {
  static char bytes[PIPED_SIZE];
  (void)unused;
  for (size_t i = 0; i < sizeof bytes; i++)
    bytes[i] = patterned_byte(i);
  int writer = open("fifo", O_WRONLY);
  EXPECT_EQ(write(writer, bytes, sizeof bytes), sizeof bytes);
  EXPECT_OK(close(writer));
}

FS_TEST(a_fifo_is_copied_to_its_end) {
  DIFFERS("fs-copy-whole");
  uv_thread_t feeder;
  EXPECT_OK(mkfifo("fifo", 0600));
  EXPECT_OK(uv_thread_create(&feeder, feed_fifo, NULL));
  EXPECT_OK(FS(copyfile, "fifo", "copy", 0));
  expect_patterned_file("copy", PIPED_SIZE, 0);
  EXPECT_OK(uv_thread_join(&feeder));
}

FS_TEST(of_the_character_devices_only_an_empty_one_is_copied) {
  DIFFERS("fs-copy-whole");
  make_file("target", "older");
  EXPECT_OK(FS(chmod, "target", 0600));
  EXPECT_ERROR(FS(copyfile, "/dev/zero", "target", 0), UV_EINVAL);
  EXPECT_STR(text_of("target"), "older");
  EXPECT_OK(FS(copyfile, "/dev/null", "target", 0));
  EXPECT_STR(text_of("target"), "");
  EXPECT_EQ(status_of("target").st_mode & 0777, 0600);
}

FS_TEST(a_file_of_another_owner_can_be_the_target) {
  DIFFERS("fs-copy-keeps-target");
  SKIP_IF(!as_root(), "only root may change user");
  make_file("source", "new");
  make_file("target", "older");
  EXPECT_OK(FS(chmod, "source", 0644));
  EXPECT_OK(FS(chmod, "target", 0666));
  EXPECT_OK(FS(chmod, ".", 0777));
  EXPECT_OK(seteuid(12345));
  int64_t result = FS(copyfile, "source", "target", 0);
  EXPECT_OK(seteuid(0));
  EXPECT_OK(result);
  EXPECT_STR(text_of("target"), "new");
  EXPECT_EQ(status_of("target").st_mode & 0777, 0666);
}

FS_TEST(a_copy_gets_the_mode_and_owner_whatever_the_target_had) {
  const int modes[][2] = {{0640, 0640}, {0640, 0600}, {04750, 04750}, {0750, 04750}};
  make_file("source", "new");
  make_file("target", "older");
  for (size_t i = 0; i < COUNT_OF(modes); i++) {
    if (as_root())
      EXPECT_OK(FS(chown, "source", 12345, 12345 + i));
    EXPECT_OK(FS(chmod, "source", modes[i][0]));
    EXPECT_OK(FS(chmod, "target", modes[i][1]));
    EXPECT_OK(FS(copyfile, "source", "target", 0));
    uv_stat_t source = status_of("source");
    uv_stat_t target = status_of("target");
    int kept = as_root() ? 07777 : 0777; /* another user's write clears the set-uid bit */
    EXPECT_EQ(target.st_mode & kept, modes[i][0] & kept);
    EXPECT_EQ(target.st_uid, source.st_uid);
    EXPECT_EQ(target.st_gid, source.st_gid);
  }
}

FS_TEST(a_forced_clone_replaces_the_target_or_leaves_it_as_it_was) {
  DIFFERS("fs-copy-keeps-target");
  make_file("source", "new");
  make_file("target", "older");
  EXPECT_OK(FS(chmod, "source", 0640));
  EXPECT_OK(FS(chmod, "target", 0600));
  bool cloned = FS(copyfile, "source", "target", UV_FS_COPYFILE_FICLONE_FORCE) == 0;
  EXPECT_STR(text_of("target"), cloned ? "new" : "older");
  EXPECT_EQ(status_of("target").st_mode & 0777, cloned ? 0640 : 0600);
}

static void limit_file_size(rlim_t size) {
  struct rlimit limit;
  EXPECT(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
  EXPECT_OK(getrlimit(RLIMIT_FSIZE, &limit));
  limit.rlim_cur = size ? size : limit.rlim_max;
  EXPECT_OK(setrlimit(RLIMIT_FSIZE, &limit));
}

FS_TEST(a_copy_that_runs_out_of_room_removes_only_what_it_made) {
  DIFFERS("fs-copy-keeps-target");
  make_patterned_file("source", 300000);
  make_file("target", "older");
  EXPECT_OK(FS(symlink, "target", "link", 0));
  limit_file_size(100000);
  EXPECT_ERROR(FS(copyfile, "source", "new", 0), UV_EFBIG);
  EXPECT_ERROR(FS(copyfile, "source", "target", 0), UV_EFBIG);
  EXPECT_ERROR(FS(copyfile, "source", "link", 0), UV_EFBIG);
  limit_file_size(0);
  EXPECT(!exists("new") && exists("target") && exists("link"));
}
