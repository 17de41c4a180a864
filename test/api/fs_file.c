/* Opening, reading, writing, copying and closing files. */
#include "fs.h"

FS_TEST(opening_a_missing_file_fails) {
  EXPECT_ERROR(FS(open, "missing", UV_FS_O_RDONLY, 0), UV_ENOENT);
  EXPECT_ERROR(FS(open, "missing/file", UV_FS_O_CREAT | UV_FS_O_WRONLY, 0644), UV_ENOENT);
  EXPECT_ERROR(FS(open, "", UV_FS_O_RDONLY, 0), UV_ENOENT);
}

FS_TEST(a_name_that_is_too_long_is_refused) {
  static char name[40000];
  memset(name, 'n', sizeof name - 1);
  EXPECT_ERROR(FS(open, name, UV_FS_O_CREAT | UV_FS_O_WRONLY, 0644), UV_ENAMETOOLONG);
}

FS_TEST(exclusive_creation_fails_on_an_existing_file) {
  open_and_close("file", UV_FS_O_CREAT | UV_FS_O_EXCL | UV_FS_O_WRONLY);
  EXPECT_ERROR(FS(open, "file", UV_FS_O_CREAT | UV_FS_O_EXCL | UV_FS_O_WRONLY, 0644), UV_EEXIST);
}

FS_TEST(creation_keeps_the_content_unless_it_truncates) {
  make_file("file", "content");
  open_and_close("file", UV_FS_O_CREAT | UV_FS_O_WRONLY);
  EXPECT_STR(text_of("file"), "content");
  open_and_close("file", UV_FS_O_TRUNC | UV_FS_O_WRONLY);
  EXPECT_STR(text_of("file"), "");
}

FS_TEST(a_folder_opens_but_is_not_a_file) {
  char byte;
  uv_buf_t buffer = uv_buf_init(&byte, 1);
  EXPECT_OK(FS(mkdir, "folder", 0755));
  EXPECT_ERROR(FS(open, "folder", UV_FS_O_CREAT | UV_FS_O_WRONLY, 0644), UV_EISDIR);
  uv_file folder = open_file("folder", UV_FS_O_RDONLY);
  EXPECT_ERROR(FS(read, folder, &buffer, 1, -1), UV_EISDIR);
  EXPECT_OK(FS(close, folder));
}

FS_TEST(bytes_are_not_translated) {
  make_file("file", "a\nb\r\n\032c");
  EXPECT_EQ(status_of("file").st_size, 7);
  EXPECT_STR(text_of("file"), "a\nb\r\n\032c");
}

FS_TEST(a_negative_offset_uses_and_moves_the_position) {
  make_file("file", "abcdef");
  uv_file file = open_file("file", UV_FS_O_RDWR);
  EXPECT_STR(take_text(file, 2, -1), "ab");
  EXPECT_EQ(put_text(file, "CD", -1), 2);
  EXPECT_STR(take_text(file, 9, -7), "ef");
  EXPECT_STR(take_text(file, 9, -1), "");
  EXPECT_OK(FS(close, file));
  EXPECT_STR(text_of("file"), "abCDef");
}

FS_TEST(an_offset_leaves_the_position_alone) {
  make_file("file", "abcdef");
  uv_file file = open_file("file", UV_FS_O_RDWR);
  EXPECT_STR(take_text(file, 1, -1), "a");
  EXPECT_STR(take_text(file, 9, 3), "def");
  EXPECT_STR(take_text(file, 9, 100), "");
  EXPECT_EQ(put_text(file, "E", 4), 1);
  EXPECT_STR(take_text(file, 9, -1), "bcdEf");
  EXPECT_OK(FS(close, file));
}

FS_TEST(offsets_reach_past_four_gigabytes) {
  const int64_t distant = INT64_C(5) << 30;
  SKIP_IF(on_windows() && !under_wine(), "NTFS would fill the gap with zeros");
  uv_file file = open_file("file", UV_FS_O_CREAT | UV_FS_O_RDWR);
  EXPECT_EQ(put_text(file, "far", distant), 3);
  EXPECT_STR(take_text(file, 9, distant + 1), "ar");
  EXPECT_OK(FS(ftruncate, file, distant + 1));
  EXPECT_EQ(status_of("file").st_size, distant + 1);
  EXPECT_OK(FS(close, file));
}

FS_TEST(appending_writes_at_the_end) {
  make_file("file", "one");
  uv_file file = open_file("file", UV_FS_O_APPEND | UV_FS_O_RDWR);
  EXPECT_STR(take_text(file, 1, -1), "o");
  EXPECT_EQ(put_text(file, "two", -1), 3);
  EXPECT_OK(FS(close, file));
  EXPECT_STR(text_of("file"), "onetwo");
}

FS_TEST(a_read_fills_its_buffers_in_order) {
  char bytes[] = "........";
  uv_buf_t buffers[] = {uv_buf_init(bytes + 6, 2), uv_buf_init(NULL, 0), uv_buf_init(bytes, 5)};
  make_file("file", "abcde");
  uv_file file = open_file("file", UV_FS_O_RDONLY);
  EXPECT_EQ(FS(read, file, buffers, 3, 0), 5);
  EXPECT_STR(bytes, "cde...ab");
  EXPECT_OK(FS(close, file));
}

FS_TEST(a_write_takes_any_number_of_buffers) {
  static char bytes[3000];
  static uv_buf_t buffers[2 * sizeof bytes];
  for (size_t i = 0; i < sizeof bytes; i++) {
    bytes[i] = patterned_byte(i);
    buffers[2 * i] = uv_buf_init(&bytes[i], 1);
  }
  uv_file file = open_file("file", UV_FS_O_CREAT | UV_FS_O_WRONLY);
  EXPECT_EQ(FS(write, file, buffers, COUNT_OF(buffers), 0), sizeof bytes);
  EXPECT_OK(FS(close, file));
  expect_patterned_file("file", sizeof bytes, 0);
  EXPECT(buffers[0].base == bytes && buffers[0].len == 1);
}

FS_TEST(a_read_into_very_many_buffers_may_be_short) {
  static char bytes[3000];
  static uv_buf_t buffers[sizeof bytes];
  for (size_t i = 0; i < sizeof bytes; i++)
    buffers[i] = uv_buf_init(&bytes[i], 1);
  make_patterned_file("file", sizeof bytes);
  uv_file file = open_file("file", UV_FS_O_RDONLY);
  EXPECT_GE(FS(read, file, buffers, COUNT_OF(buffers), -1), 16);
  expect_pattern(bytes, (size_t)request.result, 0);
  EXPECT_OK(FS(close, file));
}

FS_TEST(an_empty_buffer_moves_nothing_and_no_buffer_is_refused) {
  uv_buf_t empty = uv_buf_init(NULL, 0);
  make_file("file", "content");
  uv_file file = open_file("file", UV_FS_O_RDWR);
  EXPECT_EQ(FS(read, file, &empty, 1, -1), 0);
  EXPECT_EQ(FS(write, file, &empty, 1, -1), 0);
  EXPECT_ERROR(FS(read, file, NULL, 1, -1), UV_EINVAL);
  EXPECT_ERROR(FS(read, file, &empty, 0, -1), UV_EINVAL);
  EXPECT_ERROR(FS(write, file, NULL, 1, -1), UV_EINVAL);
  EXPECT_ERROR(FS(write, file, &empty, 0, -1), UV_EINVAL);
  EXPECT_STR(take_text(file, 9, -1), "content");
  EXPECT_OK(FS(close, file));
}

FS_TEST(the_access_mode_is_enforced) {
  char byte;
  uv_buf_t buffer = uv_buf_init(&byte, 1);
  make_file("file", "content");
  uv_file reader = open_file("file", UV_FS_O_RDONLY);
  uv_file writer = open_file("file", UV_FS_O_WRONLY);
  EXPECT_ERROR(put_text(reader, "x", -1), UV_EBADF);
  EXPECT_ERROR(FS(read, writer, &buffer, 1, -1), UV_EBADF);
  EXPECT_OK(FS(close, reader));
  EXPECT_OK(FS(close, writer));
}

FS_TEST(a_bad_descriptor_is_reported) {
  static const uv_file bad[] = {-1, 999};
  char byte;
  uv_buf_t buffer = uv_buf_init(&byte, 1);
  for (size_t i = 0; i < COUNT_OF(bad); i++) {
    EXPECT_ERROR(FS(close, bad[i]), UV_EBADF);
    EXPECT_ERROR(FS(read, bad[i], &buffer, 1, -1), UV_EBADF);
    EXPECT_ERROR(put_text(bad[i], "x", 0), UV_EBADF);
    EXPECT_ERROR(put_text(bad[i], "", 0), UV_EBADF);
    EXPECT_ERROR(FS(fstat, bad[i]), UV_EBADF);
    EXPECT_ERROR(FS(fsync, bad[i]), UV_EBADF);
    EXPECT_ERROR(FS(fdatasync, bad[i]), UV_EBADF);
    EXPECT_ERROR(FS(ftruncate, bad[i], 0), UV_EBADF);
    EXPECT_ERROR(FS(fchmod, bad[i], 0644), UV_EBADF);
    EXPECT_ERROR(FS(futime, bad[i], 1, 1), UV_EBADF);
    EXPECT_ERROR(FS(sendfile, bad[i], bad[i], 0, 1), UV_EBADF);
  }
}

FS_TEST(a_file_closes_only_once) {
  uv_file file = open_file("file", UV_FS_O_CREAT | UV_FS_O_WRONLY);
  EXPECT_OK(FS(close, file));
  EXPECT_ERROR(FS(close, file), UV_EBADF);
}

FS_TEST(truncation_cuts_and_extends) {
  make_file("file", "abcdef");
  uv_file file = open_file("file", UV_FS_O_RDWR);
  EXPECT_OK(FS(ftruncate, file, 2));
  EXPECT_OK(FS(ftruncate, file, 4));
  EXPECT_ERROR(FS(ftruncate, file, -1), UV_EINVAL);
  EXPECT_OK(FS(fsync, file));
  EXPECT_OK(FS(fdatasync, file));
  EXPECT_MEM(take_text(file, 9, -1), "ab\0\0", 4);
  EXPECT_EQ(request.result, 4);
  EXPECT_OK(FS(close, file));
}

FS_TEST(an_open_file_outlives_its_name) {
  make_file("file", "content");
  uv_file file = open_file("file", UV_FS_O_RDONLY);
  EXPECT_OK(FS(rename, "file", "other"));
  EXPECT_OK(FS(unlink, "other"));
  EXPECT_STR(take_text(file, 9, -1), "content");
  EXPECT_OK(FS(close, file));
  EXPECT(!exists("other"));
}

FS_TEST(a_descriptor_converts_to_the_systems_handle) {
  uv_file file = open_file("file", UV_FS_O_CREAT | UV_FS_O_WRONLY);
  EXPECT(uv_get_osfhandle(file) != uv_get_osfhandle(-1));
  EXPECT_OK(FS(close, file));
}

FS_TEST(sendfile_copies_a_range_and_stops_at_the_end) {
  make_patterned_file("source", 200000);
  uv_file source = open_file("source", UV_FS_O_RDONLY);
  uv_file target = open_file("target", UV_FS_O_CREAT | UV_FS_O_WRONLY);
  EXPECT_EQ(FS(sendfile, target, source, 10, 90), 90);
  EXPECT_EQ(FS(sendfile, target, source, 100, 1000000), 199900);
  EXPECT_EQ(FS(sendfile, target, source, 200000, 1), 0);
  EXPECT_EQ(FS(sendfile, target, source, 0, 0), 0);
  EXPECT_OK(FS(close, source));
  EXPECT_OK(FS(close, target));
  expect_patterned_file("target", 199990, 10);
}

FS_TEST(a_copy_has_the_same_content) {
  make_patterned_file("source", 300000);
  EXPECT_OK(FS(copyfile, "source", "copy", 0));
  expect_patterned_file("copy", 300000, 0);
  EXPECT_OK(FS(copyfile, "source", "clone", UV_FS_COPYFILE_FICLONE));
  expect_patterned_file("clone", 300000, 0);
  make_file("empty", "");
  EXPECT_OK(FS(copyfile, "empty", "copy", 0));
  EXPECT_EQ(status_of("copy").st_size, 0);
}

FS_TEST(a_copy_overwrites_unless_it_is_exclusive) {
  make_file("source", "new");
  make_file("target", "older");
  EXPECT_ERROR(FS(copyfile, "source", "target", UV_FS_COPYFILE_EXCL), UV_EEXIST);
  EXPECT_STR(text_of("target"), "older");
  EXPECT_OK(FS(copyfile, "source", "target", 0));
  EXPECT_STR(text_of("target"), "new");
}

FS_TEST(copying_a_file_onto_itself_keeps_it) {
  make_file("file", "content");
  EXPECT_OK(FS(link, "file", "alias"));
  EXPECT_OK(FS(copyfile, "file", "file", 0));
  EXPECT_OK(FS(copyfile, "file", "alias", 0));
  EXPECT_STR(text_of("file"), "content");
}

FS_TEST(a_failed_copy_leaves_nothing_new) {
  make_file("file", "content");
  EXPECT_OK(FS(mkdir, "folder", 0755));
  EXPECT_ERROR(FS(copyfile, "missing", "file", 0), UV_ENOENT);
  EXPECT_STR(text_of("file"), "content");
  EXPECT_ERROR(FS(copyfile, "file", "copy", 8), UV_EINVAL);
  EXPECT_LT(FS(copyfile, "folder", "copy", 0), 0);
  EXPECT(!exists("copy"));
  EXPECT_LT(FS(copyfile, "file", "folder", 0), 0);
}

FS_TEST(a_forced_clone_is_whole_or_absent) {
  make_file("file", "content");
  if (FS(copyfile, "file", "clone", UV_FS_COPYFILE_FICLONE_FORCE) == 0)
    EXPECT_STR(text_of("clone"), "content");
  else
    EXPECT(!exists("clone"));
}
