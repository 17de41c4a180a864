/* Copies of the files that the kernel makes up as they are read. */
#include "fs.h"

FS_TEST(a_file_that_misstates_its_size_is_copied_whole) {
  DIFFERS("fs-copy-whole");
  static const char *const paths[] = {"/proc/version", "/sys/class/net/lo/type"};
  for (size_t i = 0; i < COUNT_OF(paths); i++) {
    char expected[256];
    (void)snprintf(expected, sizeof expected, "%s", text_of(paths[i]));
    EXPECT_GT(strlen(expected), 0);
    EXPECT_OK(FS(copyfile, paths[i], "copy", UV_FS_COPYFILE_FICLONE));
    EXPECT_STR(text_of("copy"), expected);
    EXPECT_OK(FS(unlink, "copy"));
  }
}

FS_TEST(a_source_that_cannot_be_read_costs_the_target_nothing) {
  DIFFERS("fs-copy-keeps-target");
  make_file("target", "older");
  EXPECT_ERROR(FS(copyfile, "/proc/self/mem", "target", 0), UV_EIO);
  EXPECT_STR(text_of("target"), "older");
}
