/* File requests without memory, and with system calls that are interrupted, short or failing. */
#include <errno.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "api/fs.h"

static atomic_int until_failure; /* the allocation that brings this to 0 fails */
static atomic_int blocks;

static void *count_block(void *block) {
  blocks += block != NULL;
  return block;
}

static void *failing_malloc(size_t size) {
  return --until_failure == 0 ? NULL : count_block(malloc(size));
}

static void *failing_calloc(size_t count, size_t size) {
  return --until_failure == 0 ? NULL : count_block(calloc(count, size));
}

static void *failing_realloc(void *block, size_t size) {
  if (block == NULL)
    return failing_malloc(size);
  return --until_failure == 0 ? NULL : realloc(block, size);
}

static void counting_free(void *block) {
  blocks -= block != NULL;
  free(block);
}

/* Fails each allocation of `operation` in turn: it succeeds or says why, and leaks nothing. */
static void sweep(int64_t (*operation)(void)) {
  EXPECT_OK(uv_replace_allocator(failing_malloc, failing_realloc, failing_calloc, counting_free));
  int failures = 0;
  do {
    uv_fs_req_cleanup(&request);
    blocks = 0;
    until_failure = ++failures;
    int64_t result = operation();
    if (result < 0)
      EXPECT_ERROR(result, UV_ENOMEM);
    uv_fs_req_cleanup(&request);
    EXPECT_EQ(blocks, 0);
  } while (until_failure <= 0);
  until_failure = 0;
  EXPECT(failures > 1 || request_callback == NULL);
}

static void make_twenty_files(void) {
  for (char name[] = "a"; name[0] < 'a' + 20; name[0]++)
    make_file(name, "");
}

static int64_t scan(void) {
  return FS(scandir, ".", 0);
}

static int64_t read_in_batches(void) {
  uv_dirent_t entries[3];
  int64_t total = FS(opendir, ".");
  if (total < 0)
    return total;
  uv_dir_t *folder = request.ptr;
  folder->dirents = entries;
  folder->nentries = COUNT_OF(entries);
  for (int64_t count; (count = FS(readdir, folder)) != 0;)
    total += count == UV_ENOMEM ? 0 : count;
  EXPECT_EQ(total, 20);
  return FS(closedir, folder);
}

FS_TEST(a_listing_without_memory_fails_whole_or_loses_no_entry) {
  make_twenty_files();
  sweep(scan);
  sweep(read_in_batches);
}

/* Stand-ins for the C library's calls. Every other call on `faulty_fd` is interrupted, the rest
 * move at most seven bytes, and once `room` is used up the disk is full. */

static atomic_int faulty_fd = -1;
static atomic_int turn;
static _Atomic size_t room;

static ssize_t write_with_faults(int fd, const void *bytes, size_t size) {
  if (turn++ % 2 == 0 || room == 0) {
    errno = room == 0 ? ENOSPC : EINTR;
    return -1;
  }
  size = size < 7 ? size : 7;
  size = size < room ? size : room;
  room -= size;
  return syscall(SYS_write, fd, bytes, size);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t write(int fd, const void *bytes, size_t size) {
  return fd == faulty_fd ? write_with_faults(fd, bytes, size) : syscall(SYS_write, fd, bytes, size);
}

ssize_t writev(int fd, const struct iovec *parts, int count) {
  return fd == faulty_fd ? write_with_faults(fd, parts->iov_base, parts->iov_len)
                         : syscall(SYS_writev, fd, parts, count);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

FS_TEST(a_write_is_whole_despite_interruptions_and_short_counts) {
  uv_buf_t buffers[] = {uv_buf_init("more than seven, ", 17), uv_buf_init("", 0),
                        uv_buf_init("exactly", 7), uv_buf_init(" so", 3)};
  faulty_fd = open_file("file", UV_FS_O_CREAT | UV_FS_O_WRONLY);
  room = 31;
  EXPECT_EQ(FS(write, faulty_fd, buffers, COUNT_OF(buffers), -1), 27);
  EXPECT_EQ(FS(write, faulty_fd, buffers, COUNT_OF(buffers), -1), 4);
  EXPECT_ERROR(FS(write, faulty_fd, buffers, COUNT_OF(buffers), -1), UV_ENOSPC);
  EXPECT_OK(FS(close, atomic_exchange(&faulty_fd, -1)));
  EXPECT_STR(text_of("file"), "more than seven, exactly somore");
}

FS_TEST(a_relay_is_whole_despite_interruptions_and_short_counts) {
  make_patterned_file("source", 1000);
  uv_file source = open_file("source", UV_FS_O_RDONLY);
  /* The kernel sends nothing to a file that is open for appending. */
  faulty_fd = open_file("target", UV_FS_O_CREAT | UV_FS_O_WRONLY | UV_FS_O_APPEND);
  room = 900;
  EXPECT_EQ(FS(sendfile, faulty_fd, source, 1, 999), 900);
  EXPECT_ERROR(FS(sendfile, faulty_fd, source, 901, 99), UV_ENOSPC);
  EXPECT_OK(FS(close, atomic_exchange(&faulty_fd, -1)));
  EXPECT_OK(FS(close, source));
  expect_patterned_file("target", 900, 1);
}
