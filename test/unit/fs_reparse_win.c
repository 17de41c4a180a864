/* The data of links, and the forms of paths: what can be tested without a file system that has
 * them. */
#include "fs/reparse.h"
#include "test.h"

#include <wchar.h>

static struct reparse_point point;

static void expect_target(size_t size, const char *expected) {
  char *target;
  EXPECT_OK(reparse_parse(&point, size, &target));
  EXPECT_STR(target, expected);
  memory_free(target);
}

/* Returns the size of a point of `header` words, the second of which is the size of `text`. */
static size_t compose(ULONG tag, size_t header, const WCHAR *text, size_t length) {
  point = (struct reparse_point){.tag = tag, .words[1] = (WCHAR)(length * sizeof(WCHAR))};
  wmemcpy(point.words + header, text, length);
  return REPARSE_HEADER_SIZE + (header + length) * sizeof(WCHAR);
}

static size_t compose_symlink(const WCHAR *text) {
  return compose(IO_REPARSE_TAG_SYMLINK, 6, text, wcslen(text));
}

TEST_BARE(a_symbolic_link_gives_its_target_in_everyday_form) {
  expect_target(compose_symlink(L"..\\file"), "..\\file");
  expect_target(compose_symlink(L"\\??\\C:\\file"), "C:\\file");
  expect_target(compose_symlink(L"\\??\\UNC\\host\\share"), "\\\\host\\share");
  expect_target(compose_symlink(L"\\??\\Volume{1}\\file"), "\\\\?\\Volume{1}\\file");
  expect_target(compose_symlink(L"\xd800"), "\xed\xa0\x80");
}

TEST_BARE(a_junction_reads_back_as_it_was_made) {
  EXPECT_OK(reparse_make_junction(&point, "C:/one/./two"));
  EXPECT_EQ(wcscmp(point.words + 4, L"\\??\\C:\\one\\two"), 0);
  EXPECT_EQ(wcscmp(point.words + 4 + point.words[2] / 2, L"C:\\one\\two"), 0);
  EXPECT_EQ(point.size, 8 + point.words[1] + 2 + point.words[3] + 2);
  expect_target(REPARSE_HEADER_SIZE + point.size, "C:\\one\\two");
}

TEST_BARE(a_junction_that_does_not_fit_is_refused) {
  static char target[5000] = "C:\\";
  memset(target + 3, 'x', sizeof target - 4);
  EXPECT_ERROR(reparse_make_junction(&point, target), UV_ENAMETOOLONG);
}

TEST_BARE(an_application_alias_gives_its_program) {
  static const WCHAR text[] = L"package\0name\0C:\\program.exe\0kind";
  expect_target(compose(TAG_APPLICATION_ALIAS, 2, text, COUNT_OF(text)), "C:\\program.exe");
}

static size_t compose_linux_link(char version, const char *text) {
  point = (struct reparse_point){.tag = TAG_LINUX_SYMLINK, .words[0] = (WCHAR)version};
  memcpy(point.words + 2, text, strlen(text) + 1);
  return REPARSE_HEADER_SIZE + 4 + strlen(text);
}

TEST_BARE(a_link_made_by_wsl_gives_its_target_unchanged) {
  char *target;
  expect_target(compose_linux_link(2, "a"), "a");
  expect_target(compose_linux_link(2, "../caf\xc3\xa9/more") - 5, "../caf\xc3\xa9");
  EXPECT_ERROR(reparse_parse(&point, compose_linux_link(2, ""), &target), UV_EINVAL);
  EXPECT_ERROR(reparse_parse(&point, compose_linux_link(1, "a"), &target), UV_EINVAL);
  EXPECT(link_has_tag(TAG_LINUX_SYMLINK));
}

TEST_BARE(other_points_and_cut_ones_are_not_links) {
  char *target;
  size_t size = compose(IO_REPARSE_TAG_MOUNT_POINT, 4, L"\\??\\Volume{1}\\", 14);
  EXPECT_ERROR(reparse_parse(&point, size, &target), UV_EINVAL);
  size = compose(IO_REPARSE_TAG_DFS, 6, L"file", 4);
  EXPECT_ERROR(reparse_parse(&point, size, &target), UV_EINVAL);
  for (size = compose_symlink(L"file"); size-- > 0;)
    EXPECT_ERROR(reparse_parse(&point, size, &target), UV_EINVAL);
}

TEST_BARE(a_long_path_takes_the_extended_form) {
  char path[400] = "//host/share/./";
  WCHAR *wide;
  memset(path + strlen(path), 'x', 250);
  EXPECT_OK(path_to_wide(path, &wide));
  EXPECT_EQ(wcsncmp(wide, L"\\\\?\\UNC\\host\\share\\xx", 21), 0);
  memory_free(wide);
  memmove(path + 1, path, strlen(path) + 1);
  path[0] = 'C';
  path[1] = ':';
  EXPECT_OK(path_to_wide(path, &wide));
  EXPECT_EQ(wcsncmp(wide, L"\\\\?\\C:\\host\\share\\xx", 20), 0);
  memory_free(wide);
}
