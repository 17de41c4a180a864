/* Files as only Unix has them: modes, owners, pipes, sockets, locks and signals. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fs.h"

enum {
  REPEATS = 10 /* enough for any fast path to be taken */
};

FS_TEST(modes_are_applied_under_the_umask) {
  umask(027);
  open_and_close("file", UV_FS_O_CREAT | UV_FS_O_WRONLY);
  EXPECT_EQ(status_of("file").st_mode & 07777, 0640);
  EXPECT_OK(FS(mkdir, "folder", 0777));
  EXPECT_EQ(status_of("folder").st_mode & 0777, 0750);
  EXPECT_OK(FS(chmod, "file", 0753));
  EXPECT_OK(FS(copyfile, "file", "copy", 0));
  EXPECT_EQ(status_of("copy").st_mode & 07777, 0753);
}

FS_TEST(a_descriptor_is_closed_on_exec_and_has_only_the_flags_asked_for) {
  make_file("file", "");
  for (int i = 0; i < REPEATS; i++) {
    int blocking = i % 2 ? O_NONBLOCK : 0;
    uv_file file = open_file("file", O_RDONLY | blocking);
    EXPECT_EQ(fcntl(file, F_GETFD), FD_CLOEXEC);
    EXPECT_EQ(fcntl(file, F_GETFL) & O_NONBLOCK, blocking);
    EXPECT_EQ(uv_get_osfhandle(file), file);
    EXPECT_EQ(uv_open_osfhandle(file), file);
    EXPECT_OK(FS(close, file));
  }
  uv_file file = (uv_file)FS(mkstemp, "XXXXXX");
  EXPECT_EQ(fcntl(file, F_GETFD), FD_CLOEXEC);
  EXPECT_OK(FS(close, file));
}

FS_TEST(open_honours_the_flags_about_links_and_folders) {
  make_file("file", "");
  EXPECT_OK(FS(symlink, "file", "link", 0));
  for (int i = 0; i < REPEATS; i++) {
    open_and_close("link", O_RDONLY);
    EXPECT_LT(FS(open, "link", O_RDONLY | UV_FS_O_NOFOLLOW, 0), 0);
    EXPECT_ERROR(FS(open, "file", O_RDONLY | UV_FS_O_DIRECTORY, 0), UV_ENOTDIR);
    EXPECT_ERROR(FS(stat, "file/"), UV_ENOTDIR);
  }
}

FS_TEST(status_matches_the_systems) {
  struct stat expected;
  make_file("file", "content");
  for (int i = 0; i < REPEATS; i++) {
    const char *path = i % 2 ? "file" : "/dev/null";
    uv_stat_t status = status_of(path);
    EXPECT_OK(stat(path, &expected));
    EXPECT_EQ(status.st_dev, expected.st_dev);
    EXPECT_EQ(status.st_rdev, expected.st_rdev);
    EXPECT_EQ(status.st_ino, expected.st_ino);
    EXPECT_EQ(status.st_mode, expected.st_mode);
    EXPECT_EQ(status.st_uid, expected.st_uid);
    EXPECT_EQ(status.st_gid, expected.st_gid);
    EXPECT_EQ(status.st_blocks, expected.st_blocks);
    EXPECT_EQ(status.st_blksize, expected.st_blksize);
    EXPECT_EQ(status.st_ctim.tv_sec, expected.st_ctime);
  }
}

FS_TEST(owners_change_on_the_file_or_on_the_link) {
  SKIP_IF(!as_root(), "only root may give a file away");
  uv_file file = open_file("file", O_CREAT | O_WRONLY);
  EXPECT_OK(FS(symlink, "file", "link", 0));
  EXPECT_OK(FS(chown, "link", 11, 12));
  EXPECT_OK(FS(lchown, "link", 21, 22));
  EXPECT_OK(FS(fchown, file, (uv_uid_t)-1, 32));
  EXPECT_OK(FS(close, file));
  EXPECT_OK(FS(copyfile, "file", "copy", 0));
  EXPECT_EQ(status_of("copy").st_uid, 11);
  EXPECT_EQ(status_of("copy").st_gid, 32);
  EXPECT_OK(FS(lstat, "link"));
  EXPECT_EQ(request.statbuf.st_uid, 21);
  EXPECT_ERROR(FS(chown, "missing", 0, 0), UV_ENOENT);
}

FS_TEST(a_long_link_is_read_whole) {
  char target[1000] = "";
  memset(target, 't', sizeof target - 1);
  EXPECT_OK(FS(symlink, target, "link", 0));
  EXPECT_OK(FS(readlink, "link"));
  EXPECT_STR(request.ptr, target);
}

FS_TEST(a_short_read_of_a_pipe_is_the_answer) {
  int ends[2];
  char byte;
  uv_buf_t buffer = uv_buf_init(&byte, 1);
  EXPECT_OK(pipe(ends));
  for (int i = 0; i < REPEATS; i++) {
    EXPECT_EQ(put_text(ends[1], "abc", -1), 3);
    EXPECT_STR(take_text(ends[0], 100, -1), "abc");
  }
  EXPECT_ERROR(FS(read, ends[0], &buffer, 1, 0), UV_ESPIPE);
  EXPECT_ERROR(put_text(ends[1], "abc", 0), UV_ESPIPE);
  EXPECT_OK(fcntl(ends[0], F_SETFL, O_NONBLOCK));
  EXPECT_ERROR(FS(read, ends[0], &buffer, 1, -1), UV_EAGAIN);
  EXPECT_OK(FS(close, ends[1]));
  EXPECT_STR(take_text(ends[0], 100, -1), "");
  EXPECT_OK(FS(close, ends[0]));
}

FS_TEST(a_read_takes_one_datagram) {
  int ends[2];
  EXPECT_OK(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
  EXPECT_EQ(put_text(ends[1], "one", -1), 3);
  EXPECT_EQ(put_text(ends[1], "two", -1), 3);
  EXPECT_STR(take_text(ends[0], 100, -1), "one");
  EXPECT_STR(take_text(ends[0], 100, -1), "two");
  EXPECT_OK(FS(close, ends[0]));
  EXPECT_OK(FS(close, ends[1]));
}

TEST(a_fifo_is_opened_and_read_without_holding_up_the_loop) {
  uv_dirent_t entry;
  char text[8] = "";
  uv_buf_t buffer = uv_buf_init(text, 7);
  request_loop = loop;
  request_callback = on_request;
  make_file("warm", "");
  for (int i = 0; i < REPEATS; i++)
    EXPECT_STR(text_of("warm"), "");
  EXPECT_OK(mkfifo("fifo", 0600));
  EXPECT_EQ(FS(scandir, ".", 0), 2);
  EXPECT_OK(uv_fs_scandir_next(&request, &entry));
  EXPECT_EQ(entry.type, UV_DIRENT_FIFO);
  uv_fs_req_cleanup(&request);

  EXPECT_OK(uv_fs_open(loop, &request, "fifo", O_RDONLY, 0, on_request));
  EXPECT_EQ(uv_run(loop, UV_RUN_NOWAIT), 1);
  int writer = open("fifo", O_WRONLY);
  uv_file reader = (uv_file)await_request(0);
  uv_fs_req_cleanup(&request);
  EXPECT_OK(uv_fs_read(loop, &request, reader, &buffer, 1, -1, on_request));
  EXPECT_EQ(uv_run(loop, UV_RUN_NOWAIT), 1);
  EXPECT_EQ(write(writer, "late", 4), 4);
  EXPECT_EQ(await_request(0), 4);
  EXPECT_STR(text, "late");
  EXPECT_OK(FS(close, reader));
  EXPECT_OK(FS(close, writer));
}

static bool is_locked_for_others(int fd) {
  int status;
  pid_t child = fork();
  if (child == 0) {
    struct flock lock = {.l_type = F_WRLCK};
    _exit(fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK);
  }
  EXPECT_EQ(waitpid(child, &status, 0), child);
  return WEXITSTATUS(status) == 1;
}

FS_TEST(looking_at_a_file_keeps_its_locks) {
  uv_file readers[REPEATS];
  uv_file file = open_file("file", O_CREAT | O_RDWR);
  EXPECT_OK(fcntl(file, F_SETLK, &(struct flock){.l_type = F_WRLCK}));
  for (int i = 0; i < REPEATS; i++) {
    EXPECT_OK(FS(stat, "file"));
    readers[i] = open_file("file", O_RDONLY);
    EXPECT_OK(FS(fstat, readers[i]));
  }
  EXPECT(is_locked_for_others(file));
  for (int i = 0; i < REPEATS; i++)
    EXPECT_OK(FS(close, readers[i]));
  EXPECT(!is_locked_for_others(file));
  EXPECT_OK(FS(close, file));
}

FS_TEST(a_write_cut_off_by_an_error_reports_what_it_wrote) {
  struct rlimit usual;
  uv_buf_t buffers[] = {uv_buf_init("abc", 3), uv_buf_init("defg", 4)};
  uv_file file = open_file("file", O_CREAT | O_WRONLY);
  EXPECT(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
  EXPECT_OK(getrlimit(RLIMIT_FSIZE, &usual));
  EXPECT_OK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100005, usual.rlim_max}));
  int64_t first = FS(write, file, buffers, 2, 100000);
  int64_t second = FS(write, file, buffers, 2, 100005);
  EXPECT_OK(setrlimit(RLIMIT_FSIZE, &usual));
  EXPECT(first == 5 || first == UV_EFBIG); /* the BSDs write nothing */
  EXPECT_ERROR(second, UV_EFBIG);
  EXPECT_OK(FS(close, file));
}

static void receive_pattern(void *socket) {
  char bytes[4096];
  size_t total = 0;
  for (ssize_t size; (size = read(*(int *)socket, bytes, sizeof bytes)) > 0; total += (size_t)size)
    expect_pattern(bytes, (size_t)size, 7 + total);
  EXPECT_EQ(total, 1000000);
}

FS_TEST(sendfile_fills_a_socket_that_is_slow) {
  int ends[2];
  uv_thread_t receiver;
  make_patterned_file("file", 1000007);
  uv_file file = open_file("file", O_RDONLY);
  EXPECT_OK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  EXPECT_OK(fcntl(ends[0], F_SETFL, O_NONBLOCK));
  EXPECT_OK(uv_thread_create(&receiver, receive_pattern, &ends[1]));
  EXPECT_EQ(FS(sendfile, ends[0], file, 7, 1000000), 1000000);
  EXPECT_ERROR(FS(sendfile, ends[0], file, -1, 1), UV_EINVAL);
  EXPECT_STR(take_text(file, 1, -1), "");
  EXPECT_OK(FS(close, ends[0]));
  EXPECT_OK(uv_thread_join(&receiver));
  EXPECT_OK(FS(close, ends[1]));
  EXPECT_OK(FS(close, file));
}

FS_TEST(sendfile_reads_from_a_pipe) {
  int ends[2];
  EXPECT_OK(pipe(ends));
  EXPECT_EQ(put_text(ends[1], "content", -1), 7);
  EXPECT_OK(FS(close, ends[1]));
  uv_file file = open_file("file", O_CREAT | O_WRONLY);
  EXPECT_EQ(FS(sendfile, file, ends[0], 0, 100), 7);
  EXPECT_OK(FS(close, ends[0]));
  EXPECT_OK(FS(close, file));
  EXPECT_STR(text_of("file"), "content");
}

FS_TEST(sendfile_to_a_closed_socket_raises_no_signal) {
  int ends[2];
  DIFFERS("no-sigpipe");
  EXPECT(signal(SIGPIPE, SIG_DFL) != SIG_ERR);
  make_file("file", "content");
  uv_file file = open_file("file", O_RDONLY);
  EXPECT_OK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  EXPECT_OK(FS(close, ends[1]));
  EXPECT_ERROR(FS(sendfile, ends[0], file, 0, 7), UV_EPIPE);
  EXPECT_OK(FS(close, ends[0]));
  EXPECT_OK(FS(close, file));
}

FS_TEST(copying_into_a_fifo_neither_fails_nor_removes_it) {
  DIFFERS("fs-copy-special");
  make_file("file", "content");
  EXPECT_OK(mkfifo("fifo", 0600));
  uv_file reader = open_file("fifo", O_RDONLY | O_NONBLOCK);
  EXPECT_OK(FS(copyfile, "file", "fifo", 0));
  EXPECT_STR(take_text(reader, 9, -1), "content");
  EXPECT_EQ(status_of("fifo").st_mode, S_IFIFO | 0600);
  EXPECT_OK(FS(close, reader));
}

FS_TEST(copying_a_folder_leaves_the_target_alone) {
  DIFFERS("fs-copy-special");
  make_file("file", "content");
  EXPECT_ERROR(FS(copyfile, ".", "file", 0), UV_EISDIR);
  EXPECT_STR(text_of("file"), "content");
}

FS_TEST(sendfile_can_append) {
  DIFFERS("fs-sendfile-any");
  make_file("source", "two");
  make_file("target", "one");
  uv_file source = open_file("source", UV_FS_O_RDONLY);
  uv_file target = open_file("target", UV_FS_O_WRONLY | UV_FS_O_APPEND);
  EXPECT_EQ(FS(sendfile, target, source, 0, SIZE_MAX), 3);
  EXPECT_STR(text_of("target"), "onetwo");
  EXPECT_OK(FS(close, source));
  EXPECT_OK(FS(close, target));
}

FS_TEST(a_write_goes_on_past_any_number_of_empty_buffers) {
  DIFFERS("fs-empty-buffers");
  static uv_buf_t buffers[2000];
  buffers[COUNT_OF(buffers) - 1] = uv_buf_init("end", 3);
  uv_file file = open_file("file", UV_FS_O_WRONLY | UV_FS_O_CREAT);
  EXPECT_EQ(FS(write, file, buffers, COUNT_OF(buffers), -1), 3);
  EXPECT_OK(FS(close, file));
}

FS_TEST(the_working_directory_is_no_descriptor) {
  DIFFERS("no-special-numbers");
  EXPECT_ERROR(FS(fstat, AT_FDCWD), UV_EBADF);
}
