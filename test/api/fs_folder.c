/* Making, listing and removing folders, and temporary names. */
#include "fs.h"

static void note_entry(const uv_dirent_t *entry) {
  const char *kind = entry->type == UV_DIRENT_DIR ? "/" : entry->type == UV_DIRENT_FILE ? "" : "?";
  note("%s%s", entry->name, kind);
}

static uv_dir_t *open_folder(const char *path) {
  EXPECT_OK(FS(opendir, path));
  EXPECT(request.ptr != NULL);
  return request.ptr;
}

static void make_numbered_files(int count) {
  char name[64];
  for (int i = 0; i < count; i++) {
    (void)snprintf(name, sizeof name, "%03d with a name long enough to fill buffers", i);
    make_file(name, "");
  }
}

FS_TEST(a_folder_is_made_once_under_an_existing_parent) {
  EXPECT_OK(FS(mkdir, "folder", 0755));
  EXPECT_ERROR(FS(mkdir, "folder", 0755), UV_EEXIST);
  EXPECT_ERROR(FS(mkdir, "missing/folder", 0755), UV_ENOENT);
  EXPECT_EQ(status_of("folder").st_mode & S_IFMT, S_IFDIR);
}

FS_TEST(only_an_empty_folder_is_removed) {
  EXPECT_OK(FS(mkdir, "folder", 0755));
  make_file("folder/file", "");
  EXPECT_ERROR(FS(rmdir, "folder"), UV_ENOTEMPTY);
  EXPECT_ERROR(FS(rmdir, "folder/file"), on_windows() ? UV_ENOENT : UV_ENOTDIR);
  EXPECT_OK(FS(unlink, "folder/file"));
  EXPECT_LT(FS(unlink, "folder"), 0);
  EXPECT_OK(FS(rmdir, "folder"));
  EXPECT_ERROR(FS(rmdir, "folder"), UV_ENOENT);
}

FS_TEST(scandir_lists_entries_in_order_without_the_dots) {
  uv_dirent_t entry;
  make_file("c", "");
  make_file(".a", "");
  EXPECT_OK(FS(mkdir, "b", 0755));
  EXPECT_EQ(FS(scandir, ".", 0), 3);
  while (uv_fs_scandir_next(&request, &entry) == 0)
    note_entry(&entry);
  EXPECT_NOTES(".a b/ c");
  EXPECT_ERROR(uv_fs_scandir_next(&request, &entry), UV_EOF);
  EXPECT(request.ptr == NULL);
}

FS_TEST(scandir_of_an_empty_folder_ends_at_once) {
  uv_dirent_t entry;
  EXPECT_EQ(FS(scandir, ".", 0), 0);
  EXPECT(request.ptr == NULL);
  EXPECT_ERROR(uv_fs_scandir_next(&request, &entry), UV_EOF);
}

FS_TEST(a_failed_scandir_repeats_its_error) {
  uv_dirent_t entry;
  make_file("file", "");
  EXPECT_ERROR(FS(scandir, "file", 0), UV_ENOTDIR);
  EXPECT_ERROR(FS(scandir, "missing", 0), UV_ENOENT);
  EXPECT_ERROR(uv_fs_scandir_next(&request, &entry), UV_ENOENT);
}

FS_TEST(a_long_scandir_may_be_left_unfinished) {
  uv_dirent_t entry;
  make_numbered_files(100);
  EXPECT_EQ(FS(scandir, ".", 0), 100);
  for (int i = 0; i < 90; i++) {
    EXPECT_OK(uv_fs_scandir_next(&request, &entry));
    EXPECT_EQ(strtol(entry.name, NULL, 10), i);
  }
}

FS_TEST(opendir_needs_a_folder) {
  make_file("file", "");
  EXPECT_ERROR(FS(opendir, "file"), UV_ENOTDIR);
  EXPECT_ERROR(FS(opendir, "missing"), UV_ENOENT);
  EXPECT(request.ptr == NULL);
}

FS_TEST(readdir_gives_each_entry_once_in_batches) {
  uv_dirent_t entries[7];
  bool seen[100] = {false};
  int total = 0;
  make_numbered_files(100);
  uv_dir_t *folder = open_folder(".");
  folder->dirents = entries;
  folder->nentries = COUNT_OF(entries);
  while (FS(readdir, folder) > 0) {
    EXPECT_EQ(request.result, total < 98 ? 7 : 2);
    EXPECT(request.ptr == folder);
    for (int i = 0; i < request.result; i++, total++) {
      long number = strtol(entries[i].name, NULL, 10);
      EXPECT(!seen[number]);
      seen[number] = true;
    }
  }
  EXPECT_EQ(total, 100);
  EXPECT_EQ(FS(readdir, folder), 0);
  EXPECT_OK(FS(closedir, folder));
}

FS_TEST(readdir_names_last_until_cleanup) {
  uv_dirent_t entry;
  EXPECT_OK(FS(mkdir, "only", 0755));
  uv_dir_t *folder = open_folder(".");
  folder->dirents = &entry;
  folder->nentries = 1;
  EXPECT_EQ(FS(readdir, folder), 1);
  note_entry(&entry);
  EXPECT_NOTES("only/");
  uv_fs_req_cleanup(&request);
  EXPECT(entry.name == NULL);
  EXPECT_OK(FS(closedir, folder));
}

FS_TEST(readdir_needs_a_folder_and_an_array) {
  uv_dir_t *folder = open_folder(".");
  folder->dirents = NULL;
  EXPECT_ERROR(FS(readdir, folder), UV_EINVAL);
  EXPECT_ERROR(FS(readdir, NULL), UV_EINVAL);
  EXPECT_ERROR(FS(closedir, NULL), UV_EINVAL);
  EXPECT_OK(FS(closedir, folder));
}

FS_TEST(mkdtemp_makes_a_new_folder_each_time) {
  char first[16];
  EXPECT_OK(FS(mkdtemp, "tmp-XXXXXX"));
  EXPECT_EQ(strlen(request.path), 10);
  EXPECT_MEM(request.path, "tmp-", 4);
  memcpy(first, request.path, 11);
  EXPECT_OK(FS(mkdtemp, "tmp-XXXXXX"));
  EXPECT_NE(strcmp(first, request.path), 0);
  EXPECT_EQ(status_of(first).st_mode & S_IFMT, S_IFDIR);
}

FS_TEST(mkstemp_opens_a_new_file) {
  char name[16];
  uv_file file = (uv_file)FS(mkstemp, "tmp-XXXXXX");
  EXPECT_GE(file, 0);
  EXPECT_EQ(strlen(request.path), 10);
  memcpy(name, request.path, 11);
  EXPECT_EQ(put_text(file, "content", -1), 7);
  EXPECT_STR(take_text(file, 9, 0), "content");
  EXPECT_OK(FS(close, file));
  EXPECT_STR(text_of(name), "content");
}

FS_TEST(a_template_ends_in_six_marks_within_a_real_folder) {
  EXPECT_ERROR(FS(mkdtemp, "tmp-XXXXX"), UV_EINVAL);
  EXPECT_ERROR(FS(mkdtemp, "missing/XXXXXX"), UV_ENOENT);
  EXPECT_ERROR(FS(mkstemp, "XXXXXX.txt"), UV_EINVAL);
  EXPECT_STR(request.path, "");
  EXPECT_ERROR(FS(mkstemp, "missing/XXXXXX"), UV_ENOENT);
  EXPECT_STR(request.path, "");
}
