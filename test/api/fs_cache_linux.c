/* File requests give the same results whatever is cached, and whichever calls a sandbox allows. */
#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fs.h"

enum {
  PAGE = 4096,
  SIZE = 32 * PAGE,
  REPEATS = 10,
  CALL_SETUP_RING = 425,
  CALL_ENTER_RING = 426,
  CALL_OPENAT2 = 437,
  FILTER_FAIL = 0x50000
};

#define FILTER_KILL 0x80000000U

/* Leaves only the first `kept` bytes of a file in the cache. */
static void evict(uv_file file, off_t kept) {
  static char bytes[SIZE];
  EXPECT_OK(fsync(file));
  EXPECT_OK(posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED));
  EXPECT_OK(posix_fadvise(file, 0, 0, POSIX_FADV_RANDOM));
  EXPECT_EQ(pread(file, bytes, (size_t)kept, 0), kept);
}

FS_TEST(a_read_is_whole_however_much_is_cached) {
  static char bytes[SIZE + PAGE];
  make_patterned_file("file", SIZE);
  for (off_t kept = 0; kept <= SIZE; kept += SIZE / 4) {
    for (int64_t offset = -1; offset <= 1; offset++) {
      size_t start = offset > 0;
      uv_buf_t buffers[] = {uv_buf_init(bytes, 100), uv_buf_init(bytes + 100, sizeof bytes - 100)};
      uv_file file = open_file("file", O_RDONLY);
      memset(bytes, 0, sizeof bytes);
      evict(file, kept);
      EXPECT_EQ(FS(read, file, buffers, 2, offset), SIZE - start);
      expect_pattern(bytes, SIZE - start, start);
      EXPECT_EQ(lseek(file, 0, SEEK_CUR), offset < 0 ? SIZE : 0);
      EXPECT_OK(FS(close, file));
    }
  }
}

FS_TEST(direct_reads_and_writes_work) {
  static _Alignas(PAGE) char bytes[PAGE];
  uv_buf_t buffer = uv_buf_init(bytes, PAGE);
  make_patterned_file("file", SIZE);
  int probe = open("file", O_RDWR | O_DIRECT);
  SKIP_IF(probe < 0 && errno == EINVAL, "this file system has no direct I/O");
  EXPECT_OK(close(probe));
  uv_file file = open_file("file", O_RDWR | UV_FS_O_DIRECT);
  EXPECT_EQ(FS(read, file, &buffer, 1, PAGE), PAGE);
  EXPECT_EQ(FS(write, file, &buffer, 1, 0), PAGE);
  memset(bytes, 0, PAGE);
  EXPECT_EQ(FS(read, file, &buffer, 1, 0), PAGE);
  expect_pattern(bytes, PAGE, PAGE);
  EXPECT_OK(FS(close, file));
}

FS_TEST(generated_files_are_read_though_they_have_no_size) {
  for (int i = 0; i < REPEATS; i++) {
    EXPECT_EQ(status_of("/proc/sys/kernel/ostype").st_size, 0);
    EXPECT_STR(text_of("/proc/sys/kernel/ostype"), "Linux\n");
  }
}

FS_TEST(a_descriptor_replaced_unannounced_is_seen_as_what_it_now_is) {
  int ends[2];
  make_file("file", "content");
  for (int i = 0; i < REPEATS; i++) {
    uv_file file = open_file("file", O_RDONLY);
    EXPECT_OK(FS(fstat, file));
    EXPECT_OK(pipe(ends));
    EXPECT_EQ(dup2(ends[0], file), file);
    EXPECT_OK(FS(fstat, file));
    EXPECT(S_ISFIFO(request.statbuf.st_mode));
    EXPECT_OK(FS(close, file));
    EXPECT_OK(close(ends[0]) | close(ends[1]));
  }
}

/* Has the kernel answer one system call with `action`, in this thread and those it starts. */
static void filter_call(long number, uint32_t action) {
  const struct {
    uint16_t code;
    uint8_t if_so, if_not;
    uint32_t operand;
  } steps[] = {
      {0x20, 0, 0, 0},                /* load the call's number */
      {0x15, 0, 1, (uint32_t)number}, /* compare */
      {0x06, 0, 0, action},           /* return */
      {0x06, 0, 0, 0x7fff0000},       /* allow */
  };
  const struct {
    unsigned short count;
    const void *steps;
  } program = {COUNT_OF(steps), steps};
  EXPECT_OK(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L));
  SKIP_IF(prctl(PR_SET_SECCOMP, 2L, &program) != 0, "no seccomp filters here");
}

static void use_files(void) {
  make_file("file", "content");
  for (int i = 0; i < REPEATS; i++) {
    uv_file file = open_file("file", O_RDONLY);
    EXPECT_OK(FS(fstat, file));
    EXPECT_EQ(request.statbuf.st_size, 7);
    EXPECT_STR(take_text(file, 9, 0), "content");
    EXPECT_OK(FS(close, file));
    EXPECT_EQ(status_of("file").st_size, 7);
    EXPECT_GT(request.statbuf.st_ctim.tv_sec, 0);
    EXPECT_ERROR(FS(lstat, "missing"), UV_ENOENT);
  }
  EXPECT_OK(FS(copyfile, "file", "copy", 0));
  EXPECT_STR(text_of("copy"), "content");
}

static void use_files_without(uint32_t action, const long *calls, size_t count) {
  uv_loop_t loop;
  for (size_t i = 0; i < count; i++)
    filter_call(calls[i], action);
  EXPECT_OK(uv_loop_init(&loop));
  EXPECT_OK(uv_loop_configure(&loop, UV_LOOP_USE_IO_URING_SQPOLL));
  run_in_folder("folder", &loop, use_files);
  EXPECT_OK(uv_loop_close(&loop));
}

static const long newer_calls[] = {SYS_statx, SYS_preadv2, SYS_copy_file_range, CALL_OPENAT2,
                                   CALL_SETUP_RING};

TEST_BARE(files_work_on_a_kernel_without_the_newer_calls) {
  use_files_without(FILTER_FAIL | ENOSYS, newer_calls, COUNT_OF(newer_calls));
}

TEST_BARE(files_work_in_a_sandbox_that_forbids_the_newer_calls) {
  DIFFERS("fs-sandbox");
  size_t first = sizeof(long) == 4; /* There the C library's own stat() needs statx(). */
  use_files_without(FILTER_FAIL | EPERM, newer_calls + first, COUNT_OF(newer_calls) - first);
}

TEST_BARE(files_work_when_a_ring_can_be_made_but_not_used) {
  DIFFERS("fs-sandbox");
  use_files_without(FILTER_FAIL | EPERM, (const long[]){CALL_ENTER_RING}, 1);
}

TEST_BARE(the_settings_keep_a_process_from_calls_that_would_kill_it) {
  static const long calls[] = {SYS_preadv2, CALL_OPENAT2, CALL_SETUP_RING};
  DIFFERS("fs-inline");
  EXPECT_OK(setenv("XUV_INLINE_FS", " Off ", 1));
  EXPECT_OK(setenv("XUV_IO_URING", "0", 1));
  use_files_without(FILTER_KILL, calls, COUNT_OF(calls));
}

FS_TEST(reading_nothing_from_a_folder_is_still_an_error) {
  char byte;
  uv_buf_t nothing = uv_buf_init(&byte, 0);
  uv_file folder = open_file(".", UV_FS_O_RDONLY);
  EXPECT_ERROR(FS(read, folder, &nothing, 1, -1), UV_EISDIR);
  EXPECT_OK(FS(close, folder));
}
