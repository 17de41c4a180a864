/* Files as only Windows has them: its paths, handles, attributes and junctions. */
#include "fs.h"

#include <windows.h>

static const char *in_current_folder(const char *prefix, const char *name) {
  static char path[2048];
  char folder[1024];
  size_t size = sizeof folder;
  EXPECT_OK(uv_cwd(folder, &size));
  (void)snprintf(path, sizeof path, "%s%s\\%s", prefix, folder, name);
  return path;
}

FS_TEST(every_spelling_of_a_path_reaches_the_file) {
  EXPECT_OK(FS(mkdir, "Folder", 0755));
  make_file("folder/file", "content");
  EXPECT_STR(text_of("FOLDER\\file"), "content");
  EXPECT_STR(text_of(in_current_folder("", "folder/../folder/file")), "content");
  EXPECT_STR(text_of(in_current_folder("\\\\?\\", "Folder\\file")), "content");
  EXPECT_EQ(FS(scandir, "folder\\", 0), 1);
  EXPECT_OK(FS(realpath, "Folder/file"));
  EXPECT_EQ(((const char *)request.ptr)[1], ':');
}

FS_TEST(malformed_names_are_refused) {
  make_file("file", "");
  EXPECT_ERROR(FS(stat, "\xff"), UV_EINVAL);
  EXPECT_EQ(uv_fs_get_system_error(&request), ERROR_INVALID_PARAMETER);
  EXPECT_ERROR(FS(stat, "f*"), UV_ENOENT);
  EXPECT_ERROR(FS(mkdir, "a?b", 0755), UV_EINVAL);
}

FS_TEST(a_name_may_hold_a_lone_surrogate) {
  uv_dirent_t entry;
  SKIP_IF(under_wine(), "Wine cannot store a lone surrogate in a name");
  make_file("\xed\xa0\x80", "content");
  EXPECT_NE(GetFileAttributesW(L"\xd800"), INVALID_FILE_ATTRIBUTES);
  EXPECT_EQ(FS(scandir, ".", 0), 1);
  EXPECT_OK(uv_fs_scandir_next(&request, &entry));
  EXPECT_STR(entry.name, "\xed\xa0\x80");
}

FS_TEST(a_handle_becomes_a_descriptor_and_back) {
  HANDLE reader;
  HANDLE writer;
  char bytes[6];
  uv_buf_t buffers[] = {uv_buf_init(bytes, 3), uv_buf_init(bytes + 3, 3)};
  EXPECT(CreatePipe(&reader, &writer, NULL, 0));
  uv_file ends[] = {uv_open_osfhandle(reader), uv_open_osfhandle(writer)};
  EXPECT(uv_get_osfhandle(ends[0]) == reader);
  EXPECT(uv_get_osfhandle(999) == INVALID_HANDLE_VALUE);
  EXPECT_OK(FS(fstat, ends[0]));
  EXPECT_EQ(request.statbuf.st_mode & S_IFMT, S_IFIFO);
  EXPECT_EQ(put_text(ends[1], "abc", -1), 3);
  EXPECT_EQ(FS(read, ends[0], buffers, 2, -1), 3);
  EXPECT_OK(FS(close, ends[1]));
  EXPECT_EQ(FS(read, ends[0], buffers, 2, -1), 0);
  EXPECT_OK(FS(close, ends[0]));
}

FS_TEST(a_file_is_not_inherited) {
  DWORD flags;
  uv_file file = open_file("file", UV_FS_O_CREAT | UV_FS_O_WRONLY);
  EXPECT(GetHandleInformation(uv_get_osfhandle(file), &flags));
  EXPECT_EQ(flags & HANDLE_FLAG_INHERIT, 0);
  EXPECT_OK(FS(close, file));
}

FS_TEST(the_null_device_takes_everything) {
  make_file("NUL", "content");
  uv_file file = open_file("NUL", UV_FS_O_RDONLY);
  EXPECT_OK(FS(fstat, file));
  EXPECT_EQ(request.statbuf.st_mode & S_IFMT, S_IFCHR);
  EXPECT_STR(take_text(file, 9, -1), "");
  EXPECT_OK(FS(close, file));
}

FS_TEST(an_exclusive_lock_bars_other_opens_but_not_stat) {
  make_file("file", "content");
  uv_file file = open_file("file", UV_FS_O_RDWR | UV_FS_O_EXLOCK);
  EXPECT_ERROR(FS(open, "file", UV_FS_O_RDONLY, 0), UV_EBUSY);
  EXPECT_EQ(uv_fs_get_system_error(&request), ERROR_SHARING_VIOLATION);
  EXPECT_EQ(status_of("file").st_size, 7);
  EXPECT_OK(FS(close, file));
}

FS_TEST(a_temporary_file_goes_when_it_is_closed) {
  uv_file file = open_file("file", UV_FS_O_CREAT | UV_FS_O_WRONLY | UV_FS_O_TEMPORARY);
  EXPECT(exists("file"));
  EXPECT_OK(FS(close, file));
  EXPECT(!exists("file"));
}

FS_TEST(hints_do_not_change_the_content) {
  static const int hints[] = {UV_FS_O_FILEMAP, UV_FS_O_RANDOM, UV_FS_O_SEQUENTIAL,
                              UV_FS_O_SHORT_LIVED, UV_FS_O_SYNC};
  for (size_t i = 0; i < COUNT_OF(hints); i++) {
    uv_file file = open_file("file", UV_FS_O_CREAT | UV_FS_O_TRUNC | UV_FS_O_RDWR | hints[i]);
    EXPECT_EQ(put_text(file, "content", -1), 7);
    EXPECT_STR(take_text(file, 9, 3), "tent");
    EXPECT_OK(FS(close, file));
  }
  EXPECT_ERROR(FS(open, "file", UV_FS_O_RANDOM | UV_FS_O_SEQUENTIAL, 0), UV_EINVAL);
}

FS_TEST(a_file_open_for_appending_can_be_truncated) {
  make_file("file", "content");
  uv_file file = open_file("file", UV_FS_O_APPEND | UV_FS_O_TRUNC | UV_FS_O_WRONLY);
  EXPECT_EQ(put_text(file, "abc", -1), 3);
  EXPECT_OK(FS(ftruncate, file, 1));
  EXPECT_EQ(put_text(file, "z", -1), 1);
  EXPECT_OK(FS(close, file));
  EXPECT_STR(text_of("file"), "az");
}

FS_TEST(truncating_an_empty_file_marks_it_as_changed) {
  make_file("file", "");
  EXPECT_OK(FS(utime, "file", 1000, 1000));
  open_and_close("file", UV_FS_O_CREAT | UV_FS_O_WRONLY);
  EXPECT_EQ(status_of("file").st_mtim.tv_sec, 1000);
  open_and_close("file", UV_FS_O_CREAT | UV_FS_O_TRUNC | UV_FS_O_WRONLY);
  EXPECT_GT(status_of("file").st_mtim.tv_sec, 1000);
}

FS_TEST(the_standard_descriptors_are_never_closed) {
  for (uv_file file = 0; file <= 2; file++) {
    HANDLE handle = uv_get_osfhandle(file);
    EXPECT_OK(FS(close, file));
    EXPECT(uv_get_osfhandle(file) == handle);
  }
}

FS_TEST(a_mode_without_writing_makes_a_file_read_only) {
  uv_file file = (uv_file)FS(open, "file", UV_FS_O_CREAT | UV_FS_O_WRONLY, 0444);
  EXPECT_OK(FS(close, file));
  EXPECT(GetFileAttributesW(L"file") & FILE_ATTRIBUTE_READONLY);
  EXPECT_ERROR(FS(access, "file", W_OK), UV_EPERM);
}

FS_TEST(a_junction_needs_a_target_on_a_drive) {
  EXPECT_ERROR(FS(symlink, "relative", "junction", UV_FS_SYMLINK_JUNCTION), UV_EINVAL);
  EXPECT(!exists("junction"));
}

FS_TEST(a_junction_is_a_link_to_a_folder) {
  SKIP_IF(under_wine(), "Wine makes no junctions");
  EXPECT_OK(FS(mkdir, "target", 0755));
  make_file("target/file", "content");
  const char *target = in_current_folder("", "target");
  EXPECT_OK(FS(symlink, target, "junction", UV_FS_SYMLINK_JUNCTION));
  EXPECT_STR(text_of("junction/file"), "content");
  EXPECT_OK(FS(readlink, "junction"));
  EXPECT_STR(request.ptr, target);
  EXPECT_OK(FS(lstat, "junction"));
  EXPECT_EQ(request.statbuf.st_mode & S_IFMT, S_IFLNK);
  EXPECT_OK(FS(unlink, "junction"));
  EXPECT(exists("target/file"));
}
