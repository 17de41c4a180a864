/* Names, links, status, permissions and times. */
#include <math.h>

#include "fs.h"
#include "probes.h"

enum {
  MAY_EXIST = 0,
  MAY_WRITE = 2,
  MAY_READ = 4
};

static void make_link(const char *target, const char *name, int flags) {
  SKIP_IF(under_wine(), "Wine makes no symbolic links");
  SKIP_IF(!can_make_symbolic_links(), "this account may not make symbolic links");
  EXPECT_OK(FS(symlink, target, name, flags));
}

static void expect_time(uv_timespec_t time, long seconds, long nanoseconds) {
  EXPECT_EQ(time.tv_sec, seconds);
  EXPECT_EQ(time.tv_nsec, nanoseconds);
}

FS_TEST(the_three_stats_agree_on_a_file) {
  make_file("file", "content");
  uv_stat_t status = status_of("file");
  EXPECT(request.ptr == &request.statbuf);
  EXPECT_EQ(status.st_mode & S_IFMT, S_IFREG);
  EXPECT_EQ(status.st_size, 7);
  EXPECT_EQ(status.st_nlink, 1);
  EXPECT_GT(status.st_blksize, 0);
  EXPECT_GT(status.st_mtim.tv_sec, 1600000000);
  EXPECT_OK(FS(lstat, "file"));
  EXPECT_MEM(&request.statbuf, &status, sizeof status);
  uv_file file = open_file("file", UV_FS_O_RDONLY);
  EXPECT_OK(FS(fstat, file));
  EXPECT_MEM(request.ptr, &status, sizeof status);
  EXPECT_OK(FS(close, file));
}

FS_TEST(stat_of_a_missing_file_gives_no_status) {
  EXPECT_ERROR(FS(stat, "missing"), UV_ENOENT);
  EXPECT(request.ptr == NULL);
  EXPECT_ERROR(FS(lstat, "missing"), UV_ENOENT);
  EXPECT_ERROR(FS(stat, ""), UV_ENOENT);
}

FS_TEST(stat_sees_each_change_at_once) {
  uv_file file = open_file("file", UV_FS_O_CREAT | UV_FS_O_WRONLY);
  for (int size = 1; size <= 20; size++) {
    EXPECT_EQ(put_text(file, "x", -1), 1);
    EXPECT_EQ(status_of("file").st_size, size);
  }
  EXPECT_OK(FS(close, file));
  EXPECT_OK(FS(unlink, "file"));
  EXPECT_ERROR(FS(stat, "file"), UV_ENOENT);
}

FS_TEST(a_folder_may_end_in_a_slash) {
  EXPECT_OK(FS(mkdir, "folder", 0755));
  EXPECT_EQ(status_of("folder/").st_mode & S_IFMT, S_IFDIR);
  EXPECT_EQ(status_of("/").st_mode & S_IFMT, S_IFDIR);
}

FS_TEST(statfs_describes_the_volume) {
  EXPECT_OK(FS(statfs, "."));
  const uv_statfs_t *volume = request.ptr;
  EXPECT_GT(volume->f_bsize, 0);
  EXPECT_GT(volume->f_frsize, 0);
  EXPECT_LE(volume->f_bfree, volume->f_blocks);
  EXPECT_LE(volume->f_bavail, volume->f_bfree);
  make_file("file", "");
  EXPECT_OK(FS(statfs, "file"));
  EXPECT_ERROR(FS(statfs, "missing"), UV_ENOENT);
  EXPECT(request.ptr == NULL);
}

FS_TEST(names_are_utf8) {
  const char *name = "caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x93\x81";
  uv_dirent_t entry;
  make_file(name, "content");
  EXPECT_EQ(FS(scandir, ".", 0), 1);
  EXPECT_OK(uv_fs_scandir_next(&request, &entry));
  EXPECT_STR(entry.name, name);
  EXPECT_STR(text_of(name), "content");
}

FS_TEST(a_path_may_be_long) {
  char path[800] = ".";
  for (size_t end = 1; end < 600; end += 100) {
    path[end] = '/';
    memset(path + end + 1, 'd', 99);
    EXPECT_OK(FS(mkdir, path, 0755));
  }
  memcpy(path + strlen(path), "/file", 6);
  make_file(path, "content");
  EXPECT_STR(text_of(path), "content");
  if (!SKIP_PART_IF(under_wine(), "Wine's GetFinalPathNameByHandleW() stops at MAX_PATH")) {
    EXPECT_OK(FS(realpath, path));
    EXPECT_GT(strlen(request.ptr), strlen(path));
  }
  EXPECT_OK(FS(rename, path, "file"));
  for (char *slash; (slash = strrchr(path, '/')) != path + 1;) {
    *slash = '\0';
    EXPECT_OK(FS(rmdir, path));
  }
}

FS_TEST(rename_replaces_its_target) {
  make_file("old", "new text");
  make_file("new", "old text");
  EXPECT_OK(FS(rename, "old", "new"));
  EXPECT_STR(text_of("new"), "new text");
  EXPECT_ERROR(FS(rename, "old", "new"), UV_ENOENT);
  EXPECT_ERROR(FS(unlink, "old"), UV_ENOENT);
}

FS_TEST(a_hard_link_is_the_same_file) {
  make_file("file", "content");
  EXPECT_OK(FS(link, "file", "alias"));
  EXPECT_ERROR(FS(link, "file", "alias"), UV_EEXIST);
  EXPECT_ERROR(FS(link, "missing", "other"), UV_ENOENT);
  uv_stat_t status = status_of("file");
  EXPECT_EQ(status.st_nlink, 2);
  EXPECT_EQ(status_of("alias").st_ino, status.st_ino);
  EXPECT_EQ(status_of("alias").st_dev, status.st_dev);
  EXPECT_NE(status_of(".").st_ino, status.st_ino);
}

FS_TEST(stat_follows_a_symbolic_link_and_lstat_does_not) {
  make_file("file", "content");
  make_link("file", "link", 0);
  EXPECT_ERROR(FS(symlink, "file", "link", 0), UV_EEXIST);
  EXPECT_EQ(status_of("link").st_size, 7);
  EXPECT_OK(FS(lstat, "link"));
  EXPECT_EQ(request.statbuf.st_mode & S_IFMT, S_IFLNK);
  EXPECT_EQ(request.statbuf.st_size, 4);
  EXPECT_OK(FS(unlink, "link"));
  EXPECT(exists("file"));
}

FS_TEST(a_link_to_a_folder_is_listed_and_removed_as_a_link) {
  uv_dirent_t entry;
  EXPECT_OK(FS(mkdir, "target", 0755));
  make_file("target/file", "content");
  make_link("target", "link", UV_FS_SYMLINK_DIR);
  EXPECT_STR(text_of("link/file"), "content");
  EXPECT_EQ(FS(scandir, ".", 0), 2);
  EXPECT_OK(uv_fs_scandir_next(&request, &entry));
  EXPECT_EQ(entry.type, UV_DIRENT_LINK);
  EXPECT_OK(FS(unlink, "link"));
  EXPECT(exists("target/file"));
}

FS_TEST(readlink_gives_the_whole_target_even_if_it_is_missing) {
  char target[200] = "";
  memset(target, 't', sizeof target - 1);
  make_link(target, "link", 0);
  EXPECT_OK(FS(readlink, "link"));
  EXPECT_STR(request.ptr, target);
  EXPECT_ERROR(FS(stat, "link"), UV_ENOENT);
}

FS_TEST(readlink_needs_a_link) {
  make_file("file", "");
  EXPECT_ERROR(FS(readlink, "file"), UV_EINVAL);
  EXPECT_ERROR(FS(readlink, "missing"), UV_ENOENT);
  EXPECT(request.ptr == NULL);
}

FS_TEST(a_cycle_of_links_is_reported) {
  make_link("cycle", "cycle", 0);
  EXPECT_ERROR(FS(open, "cycle", UV_FS_O_RDONLY, 0), UV_ELOOP);
  EXPECT_ERROR(FS(stat, "cycle"), UV_ELOOP);
}

FS_TEST(realpath_gives_one_name_for_each_spelling) {
  char plain[4096];
  EXPECT_OK(FS(mkdir, "folder", 0755));
  make_file("file", "content");
  EXPECT_ERROR(FS(realpath, "missing"), UV_ENOENT);
  EXPECT(request.ptr == NULL);
  EXPECT_OK(FS(realpath, "file"));
  (void)snprintf(plain, sizeof plain, "%s", (const char *)request.ptr);
  EXPECT(plain[0] == '/' || plain[1] == ':');
  EXPECT_OK(FS(realpath, "./folder/../file"));
  EXPECT_STR(request.ptr, plain);
  EXPECT_STR(text_of(plain), "content");
}

FS_TEST(realpath_resolves_links) {
  make_file("file", "");
  make_link("file", "link", 0);
  EXPECT_OK(FS(realpath, "link"));
  EXPECT_STR((const char *)request.ptr + strlen(request.ptr) - 4, "file");
}

FS_TEST(access_checks_existence_and_permission) {
  make_file("file", "");
  EXPECT_OK(FS(access, "file", MAY_READ | MAY_WRITE));
  EXPECT_OK(FS(access, ".", MAY_WRITE));
  EXPECT_ERROR(FS(access, "missing", MAY_EXIST), UV_ENOENT);
}

FS_TEST(chmod_makes_a_file_read_only_and_back) {
  uv_file file = open_file("file", UV_FS_O_CREAT | UV_FS_O_RDWR);
  EXPECT_OK(FS(chmod, "file", 0444));
  EXPECT_EQ(status_of("file").st_mode & 0777, 0444);
  EXPECT_OK(FS(fchmod, file, 0666));
  EXPECT_EQ(status_of("file").st_mode & 0777, 0666);
  EXPECT_ERROR(FS(chmod, "missing", 0644), UV_ENOENT);
  EXPECT_OK(FS(close, file));
}

FS_TEST(a_read_only_file_can_be_removed) {
  make_file("file", "");
  EXPECT_OK(FS(chmod, "file", 0444));
  EXPECT_OK(FS(unlink, "file"));
  EXPECT(!exists("file"));
}

FS_TEST(a_file_can_be_given_to_its_owner) {
  uv_file file = open_file("file", UV_FS_O_CREAT | UV_FS_O_RDWR);
  uv_uid_t user = (uv_uid_t)status_of("file").st_uid;
  EXPECT_OK(FS(chown, "file", user, (uv_gid_t)-1));
  EXPECT_OK(FS(lchown, "file", user, (uv_gid_t)-1));
  EXPECT_OK(FS(fchown, file, user, (uv_gid_t)-1));
  EXPECT_OK(FS(close, file));
}

FS_TEST(times_keep_their_fractions) {
  uv_file file = open_file("file", UV_FS_O_CREAT | UV_FS_O_RDWR);
  EXPECT_OK(FS(utime, "file", 1000000000.25, 1200000000.5));
  if (!SKIP_PART_IF(under_wine(), "Wine's GetFileType() counts as an access"))
    expect_time(status_of("file").st_atim, 1000000000, 250000000);
  expect_time(status_of("file").st_mtim, 1200000000, 500000000);
  EXPECT_OK(FS(futime, file, 1, 1300000000.75));
  expect_time(status_of("file").st_mtim, 1300000000, 750000000);
  EXPECT_ERROR(FS(utime, "missing", 1, 1), UV_ENOENT);
  EXPECT_OK(FS(close, file));
}

FS_TEST(a_time_may_precede_the_epoch) {
  make_file("file", "");
  EXPECT_OK(FS(utime, "file", 0, -1.25));
  expect_time(status_of("file").st_mtim, -2, 750000000);
}

FS_TEST(a_time_may_be_now_or_left_alone_but_not_absurd) {
  make_file("file", "");
  EXPECT_OK(FS(utime, "file", 1000, 2000));
  EXPECT_OK(FS(utime, "file", UV_FS_UTIME_NOW, UV_FS_UTIME_OMIT));
  EXPECT_GT(status_of("file").st_atim.tv_sec, 1600000000);
  EXPECT_ERROR(FS(utime, "file", 1e30, -1e30), UV_EINVAL);
  expect_time(status_of("file").st_mtim, 2000, 0);
}

FS_TEST(lutime_changes_the_link_and_not_its_target) {
  make_file("file", "");
  make_link("file", "link", 0);
  EXPECT_OK(FS(utime, "link", 1000, 1000));
  EXPECT_OK(FS(lutime, "link", 2000, 2000));
  EXPECT_OK(FS(lstat, "link"));
  expect_time(request.statbuf.st_mtim, 2000, 0);
  expect_time(status_of("file").st_mtim, 1000, 0);
}
