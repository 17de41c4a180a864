/* Scenarios for file calls and for watching files. The pool has no part of its own on Windows, so
 * the calls are made at once. */
#include <direct.h>
#include <io.h>

#include "sweep.h"

static uv_fs_t request;

static void clean_up(void) {
  uv_fs_req_cleanup(&request);
}

#define FS(call, ...) (clean_up(), uv_fs_##call(NULL, &request, __VA_ARGS__, NULL))

static void begin(void) {
  create_text_file("text");
  at_end(clean_up);
  faults_begin();
}

static void expect_size(const char *path, uint64_t size) {
  UNHARMED(EXPECT_OK(FS(stat, path)));
  EXPECT_EQ(request.statbuf.st_size, size);
}

SCENARIO(file_contents) {
  char bytes[TEXT_SIZE];
  uv_buf_t text = text_part(0, TEXT_SIZE), room = uv_buf_init(bytes, sizeof bytes);
  begin();
  int file = own_descriptor(TRY(FS(open, "text", UV_FS_O_TRUNC | UV_FS_O_RDWR, 0)));
  expect_size("text", 0);
  own_descriptor(TRY(FS(open, "text", UV_FS_O_TRUNC | UV_FS_O_WRONLY, 0)));
  EXPECT_EQ(TRY(FS(write, file, &text, 1, -1)), TEXT_SIZE);
  EXPECT_EQ(TRY(FS(read, file, &room, 1, 0)), TEXT_SIZE);
  EXPECT_MEM(bytes, text.base, TEXT_SIZE);
  TRY(FS(fsync, file));
  int log =
      own_descriptor(TRY(FS(open, "log", UV_FS_O_CREAT | UV_FS_O_APPEND | UV_FS_O_RDWR, 0644)));
  EXPECT_EQ(TRY(FS(sendfile, log, file, 0, TEXT_SIZE)), TEXT_SIZE);
  TRY(FS(ftruncate, log, 10));
  expect_size("log", 10);
}

SCENARIO(file_attributes) {
  create_text_file("other");
  int file = own_descriptor(_open("other", _O_RDONLY));
  begin();
  TRY(FS(lstat, "text"));
  EXPECT_EQ(request.statbuf.st_size, TEXT_SIZE);
  TRY(FS(fstat, file));
  TRY(FS(access, "text", W_OK));
  TRY(FS(chmod, "text", 0600));
  TRY(FS(fchmod, file, 0600));
  TRY(FS(utime, "text", 1, 2));
  TRY(FS(futime, file, 1, 2));
  TRY(FS(statfs, "."));
}

SCENARIO(file_names) {
  char deep[MAX_PATH] = "";
  memset(deep, 'd', 250);
  begin();
  TRY(FS(link, "text", "second"));
  TRY(FS(rename, "second", "third"));
  TRY(FS(unlink, "third"));
  TRY(FS(copyfile, "text", "copy", 0));
  expect_size("copy", TEXT_SIZE);
  TRY(FS(realpath, "text"));
  TRY(FS(mkdir, deep, 0755));
  TRY(FS(rmdir, deep));
  allow_error(UV_EIO); /* for random bytes */
  TRY(FS(mkdtemp, "XXXXXX"));
  own_descriptor(TRY(FS(mkstemp, "XXXXXX")));
}

/* These are refused in the end, by Wine or for want of a privilege or of ReFS. */
SCENARIO(links_and_clones) {
  begin();
  (void)FS(symlink, "text", "link", 0);
  (void)FS(symlink, test_folder(), "junction", UV_FS_SYMLINK_JUNCTION);
  EXPECT_LT(FS(readlink, "text"), 0);
  (void)FS(copyfile, "text", "clone", UV_FS_COPYFILE_FICLONE_FORCE);
  expect_size("text", TEXT_SIZE);
}

SCENARIO(listings) {
  create_text_file("a");
  begin();
  EXPECT_EQ(TRY(FS(scandir, ".", 0)), 2);
}

static bool has_changed;

static void on_event(uv_fs_event_t *watch, const char *name, int events, int status) {
  (void)watch, (void)name, (void)events;
  has_changed |= observe(status, "a watch");
}

SCENARIO(file_events) {
  static uv_fs_event_t watches[2];
  const char *paths[] = {".", "text"};
  begin();
  for (size_t i = 0; i < COUNT_OF(watches); i++) {
    has_changed = false;
    EXPECT_OK(uv_fs_event_init(loop, &watches[i]));
    TRY(uv_fs_event_start(&watches[i], on_event, paths[i], 0));
    create_text_file("text");
    AWAIT(has_changed);
    EXPECT_OK(uv_fs_event_stop(&watches[i]));
  }
}
