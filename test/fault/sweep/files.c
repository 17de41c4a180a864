/* Scenarios for file requests and for watching files. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xuv.h>

#include "scenario.h"

static uv_fs_t request;
static uv_loop_t *file_loop;

static void on_file(uv_fs_t *finished) {
  complete_request(finished, 0, "a file request");
}

static int64_t finish(int refusal) {
  await_requests();
  return refusal ? refusal : request.result;
}

static void clean_up(void) {
  uv_fs_req_cleanup(&request);
}

/* Makes a request with a callback, and gives its result. */
#define FS(call, ...)                                                                              \
  (clean_up(), finish(REQUEST(&request, uv_fs_##call(file_loop, &request, __VA_ARGS__, on_file))))

static void begin(uv_loop_t *loop) {
  file_loop = loop;
  EXPECT(xuv_default_pool());
  create_text_file("text");
  at_end(clean_up);
  faults_begin();
}

static void close_file(int file) {
  give_descriptor(file);
  int64_t result = FS(close, file);
  if (request.result == 0 && result < 0)
    own_descriptor(file); /* the request was refused */
  MUST(result);
}

static void expect_text(const char *path) {
  char bytes[TEXT_SIZE + 1];
  FILE *file = fopen(path, "r");
  EXPECT(file);
  EXPECT_EQ(fread(bytes, 1, sizeof bytes, file), TEXT_SIZE);
  EXPECT_MEM(bytes, text_part(0, TEXT_SIZE).base, TEXT_SIZE);
  EXPECT_OK(fclose(file));
}

/* Moves bytes `start` to `end`, as `count` buffers. As with read(2), the count may be short. */
static void transfer(bool writing, int file, size_t start, size_t end, unsigned count, bool seeks) {
  static char bytes[TEXT_SIZE];
  char *text = text_part(0, TEXT_SIZE).base;
  memset(bytes, 0, sizeof bytes);
  for (size_t at = start; at < end;) {
    uv_buf_t parts[8];
    for (size_t i = 0, from = at; i < count; from += parts[i++].len)
      parts[i] = uv_buf_init((writing ? text : bytes) + from, (end - from) / (count - i));
    int64_t offset = seeks ? (int64_t)at : -1;
    int64_t moved =
        writing ? FS(write, file, parts, count, offset) : FS(read, file, parts, count, offset);
    EXPECT_NE(moved, 0);
    at += moved == UV_EINTR && !writing ? 0 : (size_t)MUST(moved);
  }
  EXPECT(writing || memcmp(bytes + start, text + start, end - start) == 0);
}

static void transfer_every_way(bool writing, int file) {
  transfer(writing, file, 0, 24, 1, false);
  transfer(writing, file, 24, 48, 8, false);
  transfer(writing, file, 48, 72, 1, true);
  transfer(writing, file, 72, TEXT_SIZE, 2, true);
}

SCENARIO(file_writes) {
  begin(loop);
  int file = own_descriptor(TRY(FS(open, "new", O_CREAT | O_WRONLY, 0644)));
  TRY(FS(ftruncate, file, 10));
  transfer_every_way(true, file);
  close_file(file);
  expect_text("new");
}

static void read_file(void) {
  int file = own_descriptor(TRY(FS(open, "text", O_RDONLY, 0)));
  TRY(FS(fstat, file));
  EXPECT_EQ(request.statbuf.st_size, TEXT_SIZE);
  transfer_every_way(false, file);
  close_file(file);
  TRY(FS(stat, "text"));
  EXPECT_EQ(request.statbuf.st_size, TEXT_SIZE);
}

SCENARIO(cached_reads) {
  begin(loop);
  TRY(FS(lstat, "text")); /* by which the library learns that the mount is local */
  close_file(own_descriptor(TRY(FS(open, "text", O_RDONLY, 0))));
  read_file();
}

SCENARIO(reads_on_an_old_kernel) {
  inject_refusal(CALL_openat2, ENOSYS);
  inject_refusal(CALL_preadv2, ENOSYS);
  inject_refusal(CALL_statx, ENOSYS);
  begin(loop);
  read_file();
}

SCENARIO(rings) {
  EXPECT_OK(uv_loop_configure(loop, UV_LOOP_USE_IO_URING_SQPOLL));
  inject_refusal(CALL_preadv2, ENOSYS);
  int file = own_descriptor(open("new", O_CREAT | O_RDWR, 0644));
  begin(loop);
  transfer(true, file, 0, TEXT_SIZE, 2, true);
  transfer(false, file, 0, TEXT_SIZE, 2, true);
}

SCENARIO(file_attributes) {
  int file = own_descriptor(open("empty", O_CREAT | O_RDWR, 0644));
  begin(loop);
  TRY(FS(access, "text", R_OK));
  TRY(FS(chmod, "text", 0600));
  TRY(FS(fchmod, file, 0600));
  TRY(FS(chown, "text", getuid(), getgid()));
  TRY(FS(fchown, file, getuid(), getgid()));
  TRY(FS(utime, "text", 1, 2));
  TRY(FS(futime, file, 1, 2));
  TRY(FS(statfs, "."));
  TRY(FS(fsync, file));
  TRY(FS(fdatasync, file));
}

SCENARIO(file_names) {
  char target[300] = "";
  memset(target, 't', sizeof target - 1);
  begin(loop);
  TRY(FS(link, "text", "second"));
  TRY(FS(rename, "second", "third"));
  TRY(FS(unlink, "third"));
  TRY(FS(symlink, target, "link", 0));
  TRY(FS(readlink, "link"));
  EXPECT_STR(request.ptr, target);
  TRY(FS(realpath, "text"));
  TRY(FS(mkdir, "folder", 0755));
  TRY(FS(rmdir, "folder"));
  TRY(FS(mkdtemp, "XXXXXX"));
  own_descriptor(TRY(FS(mkstemp, "XXXXXX")));
}

static uv_dir_t *folder;

static void close_folder(void) {
  clean_up();
  EXPECT_OK(uv_fs_closedir(NULL, &request, folder, NULL));
}

SCENARIO(listings) {
  static uv_dirent_t entries[2];
  create_text_file("a");
  create_text_file("b");
  begin(loop);
  EXPECT_EQ(TRY(FS(scandir, ".", 0)), 3);
  TRY(FS(opendir, "."));
  folder = request.ptr;
  at_end(close_folder);
  folder->dirents = entries;
  folder->nentries = COUNT_OF(entries);
  int64_t total = 0;
  for (int64_t count; (count = TRY(FS(readdir, folder))) > 0;)
    total += count;
  EXPECT_EQ(total, 3);
}

SCENARIO(copies) {
  create_text_file("copy");
  begin(loop);
  TRY(FS(copyfile, "text", "copy", UV_FS_COPYFILE_FICLONE));
  expect_text("copy");
}

SCENARIO(copies_of_no_stated_size) {
  begin(loop);
  TRY(FS(copyfile, "/proc/sys/kernel/ostype", "copy", 0));
  TRY(FS(stat, "copy"));
  EXPECT_EQ(request.statbuf.st_size, strlen("Linux\n"));
}

static void send_to_socket(uv_loop_t *loop) {
  static uv_pipe_t receiver;
  static struct inbox inbox;
  uv_os_sock_t ends[2];
  EXPECT_OK(uv_socketpair(SOCK_STREAM, 0, ends, UV_NONBLOCK_PIPE, UV_NONBLOCK_PIPE));
  EXPECT_OK(uv_pipe_init(loop, &receiver, 0));
  EXPECT_OK(uv_pipe_open(&receiver, ends[0]));
  EXPECT_OK(start_reading(&receiver, &inbox));
  create_text_file("text");
  int file = own_descriptor(open("text", O_RDONLY));
  own_descriptor(ends[1]);
  begin(loop);
  for (int64_t sent = 0; sent < TEXT_SIZE;)
    sent += MUST(FS(sendfile, ends[1], file, sent, TEXT_SIZE - (size_t)sent));
  await_text(&inbox, TEXT_SIZE);
}

SCENARIO(sendfile_calls) {
  inject_refusal(CALL_sendfile, EAGAIN);
  send_to_socket(loop);
}

SCENARIO(relays) {
  inject_refusal(CALL_sendfile, ENOSYS);
  send_to_socket(loop);
}

/* Watching */

static bool has_changed;

static void on_event(uv_fs_event_t *watch, const char *name, int events, int status) {
  (void)watch, (void)events;
  /* No name says that events were lost. Without inotify, the name is the folder's. */
  has_changed |= observe(status, "a watch") && (!name || strncmp(name, "new", 3) != 0);
}

SCENARIO(file_events) {
  static uv_fs_event_t watch;
  EXPECT(mkdir("top", 0755) == 0 && mkdir("top/old", 0755) == 0);
  EXPECT_OK(uv_fs_event_init(loop, &watch));
  has_changed = false;
  faults_begin();
  TRY(uv_fs_event_start(&watch, on_event, "top", UV_FS_EVENT_RECURSIVE));
  UNHARMED(EXPECT(mkdir("top/new", 0755) == 0 && mkdir("top/new/inner", 0755) == 0));
  create_text_file("top/last");
  AWAIT(has_changed);
}

static void on_change(uv_fs_poll_t *poll, int status, const uv_stat_t *before,
                      const uv_stat_t *after) {
  (void)poll, (void)before;
  has_changed = status != UV_ENOENT && observe(status, "a stat") && after->st_size == TEXT_SIZE;
}

SCENARIO(file_polls) {
  static uv_fs_poll_t poll;
  EXPECT_OK(uv_fs_poll_init(loop, &poll));
  has_changed = false;
  begin(loop);
  TRY(uv_fs_poll_start(&poll, on_change, "late", 1));
  AWAIT(loop->active_reqs.count == 0);
  create_text_file("late");
  AWAIT(has_changed);
}
