/* Which file requests are served without a thread. */
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "api/fs.h"
#include "seam/fs_shortcut.h"
#include "work/fs.h"

enum {
  PAGE = 4096,
  ATTEMPTS = 200 /* an open shows that opens do not wait only if its thread was not preempted */
};

static _Alignas(PAGE) char bytes[100 * PAGE];

/* Offers a request as fs_start() would, but goes no further. */
static enum shortcut offer(uv_fs_type type, const char *path, uv_file file, int flags) {
  uv_fs_req_cleanup(&request);
  EXPECT_OK(fs_prepare_path(request_loop, &request, type, path, on_request));
  fs_call_of(&request)->file = file;
  fs_call_of(&request)->flags = flags;
  return fs_shortcut_try(&request);
}

static enum shortcut offer_read(uv_file file, unsigned size, int64_t offset) {
  uv_buf_t buffer = uv_buf_init(bytes, size);
  uv_fs_req_cleanup(&request);
  EXPECT_OK(fs_prepare(request_loop, &request, UV_FS_READ, on_request));
  EXPECT_OK(fs_keep_buffers(&request, &buffer, 1));
  fs_call_of(&request)->file = file;
  fs_call_of(&request)->range.offset = offset;
  return fs_shortcut_try(&request);
}

static bool has_lookups_from_the_cache(void) {
  const uint64_t how[] = {O_PATH, 0, 0x20 /* RESOLVE_CACHED */};
  int fd = (int)syscall(437 /* openat2 */, AT_FDCWD, ".", how, sizeof how);
  return fd >= 0 ? close(fd) == 0 : errno == EAGAIN;
}

static bool has_io_uring_of_linux_5_17(void) {
  uint32_t parameters[30] = {0};
  int fd = (int)syscall(425 /* io_uring_setup */, 1, parameters);
  return fd >= 0 && close(fd) == 0 && parameters[5] & 1 << 11; /* IORING_FEAT_CQE_SKIP */
}

/* Makes a file of two pages, and gives a descriptor for it that was opened inline. */
static uv_file open_inline(uv_loop_t *loop) {
  struct statfs volume;
  EXPECT_OK(statfs(".", &volume));
  SKIP_IF(volume.f_type != 0xef53, "written for ext4, which has every fast path");
  SKIP_IF(under_qemu(), "QEMU does not pass on lookups from the cache");
  SKIP_IF(!has_lookups_from_the_cache(), "this kernel has no lookups from the cache");
  EXPECT_OK(unsetenv("XUV_IO_URING") | unsetenv("XUV_INLINE_FS"));
  request_loop = loop;
  request_callback = on_request;
  make_patterned_file("file", (size_t)2 * PAGE);
  for (int i = 0; i < ATTEMPTS; i++) {
    if (offer(UV_FS_OPEN, "file", -1, O_RDONLY) == SHORTCUT_DONE)
      return (uv_file)request.result;
    open_and_close("file", O_RDONLY);
  }
  FAIL("no open was served inline, which is right only if a fanotify listener approves opens");
}

TEST(a_cached_file_is_opened_examined_read_and_closed_inline) {
  uv_file file = open_inline(loop);
  EXPECT_EQ(offer(UV_FS_STAT, "file", -1, 0), SHORTCUT_DONE);
  EXPECT_EQ(offer(UV_FS_LSTAT, ".", -1, 0), SHORTCUT_DONE);
  EXPECT_EQ(offer(UV_FS_FSTAT, "", file, 0), SHORTCUT_DONE);
  EXPECT_EQ(request.statbuf.st_size, 2 * PAGE);
  EXPECT_EQ(offer_read(file, PAGE, -1), SHORTCUT_DONE);
  EXPECT_EQ(offer_read(file, 4 * PAGE, -1), SHORTCUT_DONE);
  EXPECT_EQ(request.result, PAGE);
  expect_pattern(bytes, PAGE, PAGE);
  EXPECT_EQ(offer(UV_FS_CLOSE, "", file, 0), SHORTCUT_DONE);
  EXPECT_EQ(fcntl(file, F_GETFD), -1);
}

TEST(what_may_block_or_has_failed_is_left_to_the_pool) {
  uv_file file = open_inline(loop);
  EXPECT_OK(mkfifo("fifo", 0600));
  EXPECT_EQ(offer(UV_FS_OPEN, "fifo", -1, O_RDONLY), SHORTCUT_NONE);
  EXPECT_EQ(offer(UV_FS_OPEN, "file", -1, O_RDWR), SHORTCUT_NONE);
  EXPECT_EQ(offer(UV_FS_OPEN, "file", -1, O_RDONLY | O_TRUNC), SHORTCUT_NONE);
  EXPECT_EQ(offer(UV_FS_STAT, "missing", -1, 0), SHORTCUT_NONE);
  EXPECT_OK(FS(stat, "/proc"));
  EXPECT_EQ(offer(UV_FS_STAT, "/proc", -1, 0), SHORTCUT_NONE);
  EXPECT_EQ(offer_read(file, sizeof bytes, 0), SHORTCUT_NONE);
  EXPECT_OK(unlink("file"));
  EXPECT_EQ(offer(UV_FS_CLOSE, "", file, 0), SHORTCUT_NONE);
  EXPECT_OK(close(file));
}

TEST(a_writer_is_not_closed_inline) {
  EXPECT_OK(close(open_inline(loop)));
  uv_file file = open_file("file", O_RDWR);
  EXPECT_OK(FS(fstat, file));
  EXPECT_EQ(offer(UV_FS_FSTAT, "", file, 0), SHORTCUT_DONE);
  EXPECT_EQ(offer(UV_FS_CLOSE, "", file, 0), SHORTCUT_NONE);
  EXPECT_OK(close(file));
}

TEST(a_direct_read_is_never_inline_and_misses_are_forgiven) {
  uv_file file = open_inline(loop);
  EXPECT_OK(fcntl(file, F_SETFL, O_DIRECT));
  for (int i = 0; i < ATTEMPTS; i++)
    EXPECT_EQ(offer_read(file, PAGE, 0), SHORTCUT_NONE);
  EXPECT_OK(fcntl(file, F_SETFL, 0));
  for (int i = 0; offer_read(file, PAGE, 0) != SHORTCUT_DONE; i++)
    EXPECT_LT(i, 64);
  EXPECT_EQ(offer_read(file, PAGE, 0), SHORTCUT_DONE);
  EXPECT_OK(close(file));
}

/* From net/net.h, whose names clash with the fixtures'. */
ssize_t zero_copy_send(int fd, bool is_socket, int file, int64_t offset, size_t size);

TEST(a_file_is_sent_from_the_cache_only_once_its_mount_is_known_to_be_local) {
  struct statfs volume;
  int ends[2];
  EXPECT_OK(statfs(".", &volume));
  SKIP_IF(volume.f_type != 0xef53, "written for ext4, which has every fast path");
  SKIP_IF(syscall(451, -1, NULL, NULL, 0) < 0 && errno != EBADF, "this kernel has no cachestat()");
  EXPECT_OK(unsetenv("XUV_INLINE_FS"));
  request_loop = loop;
  request_callback = on_request;
  int file = open("file", O_RDWR | O_CREAT, 0600);
  EXPECT_EQ(write(file, bytes, PAGE), PAGE);
  EXPECT_OK(pipe(ends));

  EXPECT_ERROR(zero_copy_send(ends[1], false, file, 0, PAGE), UV_ENOTSUP);
  for (int i = 0; zero_copy_send(ends[1], false, file, 0, PAGE) != PAGE; i++) {
    EXPECT_LT(i, 3); /* what is known expires */
    take_text(file, 100, 0);
  }
  EXPECT_OK(close(file) | close(ends[0]) | close(ends[1]));
}

static void clean_up(uv_fs_t *req) {
  uv_fs_req_cleanup(req);
}

TEST(a_descriptor_in_use_on_the_pool_is_neither_moved_nor_closed_inline) {
  uv_fs_t flush;
  uv_file file = open_inline(loop);
  EXPECT_OK(uv_fs_fsync(loop, &flush, file, clean_up));
  EXPECT_EQ(offer_read(file, PAGE, -1), SHORTCUT_NONE);
  EXPECT_EQ(offer(UV_FS_CLOSE, "", file, 0), SHORTCUT_NONE);
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_EQ(offer(UV_FS_CLOSE, "", file, 0), SHORTCUT_DONE);
}

static int allocations;

static void *counting_malloc(size_t size) {
  allocations++;
  return malloc(size);
}

static void *counting_realloc(void *block, size_t size) {
  allocations++;
  return realloc(block, size);
}

static void *counting_calloc(size_t count, size_t size) {
  allocations++;
  return calloc(count, size);
}

TEST(serving_a_file_allocates_nothing) {
  EXPECT_OK(close(open_inline(loop)));
  EXPECT_OK(uv_replace_allocator(counting_malloc, counting_realloc, counting_calloc, free));
  for (int i = 0; i < ATTEMPTS; i++) {
    EXPECT_OK(FS(stat, "file"));
    uv_file file = open_file("file", O_RDONLY);
    EXPECT_OK(FS(fstat, file));
    expect_pattern(take_text(file, 100, 0), 100, 0);
    EXPECT_OK(FS(close, file));
  }
  EXPECT_EQ(allocations, 0);
}

static int count_ring_completions(void) {
  char line[100];
  int count = -1;
  for (int fd = 0; fd < 64 && count < 0; fd++) {
    (void)snprintf(line, sizeof line, "/proc/self/fdinfo/%d", fd);
    FILE *description = fopen(line, "re");
    while (description && fgets(line, sizeof line, description))
      if (strncmp(line, "CqTail:", 7) == 0)
        count = (int)strtol(line + 7, NULL, 10);
    EXPECT(!description || fclose(description) == 0);
  }
  return count;
}

TEST(only_a_loop_that_asks_has_a_ring_and_it_takes_what_the_cache_cannot) {
  uv_buf_t buffer = uv_buf_init(bytes, PAGE);
  EXPECT_OK(close(open_inline(loop)));
  uv_file file = open_file("file", O_RDWR | O_DIRECT);
  EXPECT_EQ(FS(read, file, &buffer, 1, 0), PAGE);
  EXPECT_EQ(count_ring_completions(), -1);
  EXPECT_OK(uv_loop_configure(loop, UV_LOOP_USE_IO_URING_SQPOLL));
  EXPECT_EQ(FS(read, file, &buffer, 1, PAGE), PAGE);
  SKIP_IF(!has_io_uring_of_linux_5_17(), "io_uring is missing or forbidden");
  expect_pattern(bytes, PAGE, PAGE);
  EXPECT_EQ(FS(write, file, &buffer, 1, 0), PAGE);
  EXPECT_OK(FS(fdatasync, file));
  EXPECT_EQ(FS(read, file, &buffer, 1, -1), PAGE);
  EXPECT_EQ(count_ring_completions(), 3);
  EXPECT_OK(FS(close, file));
}
