/* Terminals, on a pseudo-terminal of our own. */
#include "test.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

static int master;
static int slave;
static uv_tty_t tty;

static void open_terminal(int access) {
  master = posix_openpt(O_RDWR | O_NOCTTY);
  EXPECT(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
  slave = open(ptsname(master), access | O_NOCTTY);
  EXPECT_GE(slave, 0);
}

static void open_tty(void) {
  open_terminal(O_RDWR);
  EXPECT_OK(uv_tty_init(test_loop(), &tty, slave, 0));
}

static struct termios settings(void) {
  struct termios result;
  EXPECT_OK(tcgetattr(slave, &result));
  return result;
}

static bool is_cooked(void) {
  return settings().c_lflag & ICANON;
}

static void lend(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  static char bytes[64];
  (void)handle, (void)suggested;
  *buffer = uv_buf_init(bytes, sizeof bytes);
}

static void note_input(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer) {
  if (count == 0)
    return;
  if (count > 0)
    note("%.*s", (int)count, buffer->base);
  else
    note("%s", status_name(count));
  uv_read_stop(stream);
}

static void type_and_read(const char *keys) {
  EXPECT_EQ(write(master, keys, strlen(keys)), strlen(keys));
  EXPECT_OK(uv_read_start(STREAM_OF(&tty), lend, note_input));
  EXPECT_EQ(uv_run(test_loop(), UV_RUN_DEFAULT), 0);
}

TEST(descriptors_are_told_apart) {
  int ends[2];
  open_terminal(O_RDWR);
  EXPECT_OK(pipe(ends));
  EXPECT_EQ(uv_guess_handle(slave), UV_TTY);
  EXPECT_EQ(uv_guess_handle(ends[0]), UV_NAMED_PIPE);
  EXPECT_EQ(uv_guess_handle(open(test_program(), O_RDONLY)), UV_FILE);
  EXPECT_EQ(uv_guess_handle(open("/dev/null", O_RDONLY)), UV_FILE);
  EXPECT_EQ(uv_guess_handle(socket(AF_UNIX, SOCK_STREAM, 0)), UV_NAMED_PIPE);
  EXPECT_EQ(uv_guess_handle(socket(AF_INET, SOCK_STREAM, 0)), UV_TCP);
  EXPECT_EQ(uv_guess_handle(socket(AF_INET, SOCK_DGRAM, 0)), UV_UDP);
  EXPECT_EQ(uv_guess_handle(socket(AF_UNIX, SOCK_DGRAM, 0)), UV_UNKNOWN_HANDLE);
  EXPECT_EQ(uv_guess_handle(open(".", O_RDONLY)), UV_UNKNOWN_HANDLE);
  EXPECT_EQ(uv_guess_handle(-1), UV_UNKNOWN_HANDLE);
  EXPECT_EQ(uv_guess_handle(999), UV_UNKNOWN_HANDLE);
}

TEST(a_file_or_a_closed_descriptor_is_refused_and_leaves_no_handle) {
  EXPECT_ERROR(uv_tty_init(loop, &tty, open("/dev/null", O_RDWR), 0), UV_EINVAL);
  EXPECT_ERROR(uv_tty_init(loop, &tty, -1, 0), UV_EINVAL);
  EXPECT_ERROR(uv_tty_init(loop, &tty, 999, 0), UV_EINVAL);
}

TEST(a_pipe_is_accepted_but_has_no_mode_or_size) {
  int ends[2];
  int size[2];
  EXPECT_OK(pipe(ends));
  EXPECT_OK(uv_tty_init(loop, &tty, ends[1], 0));
  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_NORMAL));
  EXPECT_ERROR(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW), UV_ENOTTY);
  EXPECT_ERROR(uv_tty_get_winsize(&tty, &size[0], &size[1]), UV_ENOTTY);
  close_all(loop);
}

TEST(the_directions_are_those_of_the_descriptor) {
  open_terminal(O_RDONLY);
  EXPECT_OK(uv_tty_init(loop, &tty, slave, 0));
  EXPECT(uv_is_readable(STREAM_OF(&tty)) && !uv_is_writable(STREAM_OF(&tty)));
  close_all(loop);
  open_terminal(O_WRONLY);
  EXPECT_OK(uv_tty_init(loop, &tty, slave, 1));
  EXPECT(!uv_is_readable(STREAM_OF(&tty)) && uv_is_writable(STREAM_OF(&tty)));
  close_all(loop);
}

TEST(others_who_share_the_terminal_still_block) {
  uv_os_fd_t fd;
  open_terminal(O_RDWR);
  int shared = dup(slave);
  EXPECT_OK(uv_tty_init(loop, &tty, slave, 0));
  EXPECT_OK(uv_fileno(HANDLE_OF(&tty), &fd));
  EXPECT(fcntl(fd, F_GETFL) & O_NONBLOCK);
  EXPECT(!(fcntl(shared, F_GETFL) & O_NONBLOCK));
  close_all(loop);
  EXPECT(isatty(slave));
}

TEST(a_master_is_not_reopened_and_writes_block) {
  uv_os_fd_t fd;
  char line[8] = "";
  uv_buf_t buffer = uv_buf_init("hi\n", 3);
  open_terminal(O_RDWR);
  EXPECT_OK(uv_tty_init(loop, &tty, master, 0));
  EXPECT_OK(uv_fileno(HANDLE_OF(&tty), &fd));
  EXPECT_EQ(fd, master);
  EXPECT(!(fcntl(master, F_GETFL) & O_NONBLOCK));
  EXPECT_EQ(uv_try_write(STREAM_OF(&tty), &buffer, 1), 3);
  EXPECT_EQ(read(slave, line, sizeof line), 3);
  close_all(loop);
}

TEST(normal_mode_reads_edited_lines) {
  open_tty();
  type_and_read("oops\025line\r");
  type_and_read("\004");
  EXPECT_NOTES("line\n EOF");
  close_all(loop);
}

static void read_controlling_terminal(void) {
  uv_loop_t loop;
  EXPECT_OK(uv_loop_init(&loop));
  EXPECT_GT(setsid(), 0);
  EXPECT_OK(ioctl(slave, TIOCSCTTY, 0));
  EXPECT_OK(uv_tty_init(&loop, &tty, open("/dev/tty", O_RDWR), 0));
  for (int i = 0; i < 3; i++) {
    EXPECT_OK(uv_read_start(STREAM_OF(&tty), lend, note_input));
    EXPECT_NE(uv_run(&loop, UV_RUN_NOWAIT), 0);
    EXPECT_EQ(write(master, "line\r", 5), 5);
    EXPECT_EQ(uv_run(&loop, UV_RUN_DEFAULT), 0);
    EXPECT_NOTES("line\n");
  }
  close_all(&loop);
  EXPECT_OK(uv_loop_close(&loop));
}

TEST_BARE(the_controlling_terminal_is_read_by_its_common_name) {
  int status;
  open_terminal(O_RDWR);
  struct termios silent = settings(); /* On macOS the child's exit would wait for unread echo. */
  silent.c_lflag &= ~(tcflag_t)ECHO;
  EXPECT_OK(tcsetattr(slave, TCSANOW, &silent));
  pid_t child = fork(); /* The leader of a group cannot begin a session. */
  if (child == 0) {
    read_controlling_terminal();
    _exit(0);
  }
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

TEST(raw_mode_reads_keys_and_still_translates_output) {
  open_tty();
  for (int vt = 0; vt <= 1; vt++) {
    EXPECT_OK(uv_tty_set_mode(&tty, vt ? UV_TTY_MODE_RAW_VT : UV_TTY_MODE_RAW));
    EXPECT_EQ(settings().c_lflag & (ECHO | ISIG | IEXTEN), 0);
    EXPECT_EQ(settings().c_oflag & (OPOST | ONLCR), OPOST | ONLCR);
    type_and_read("\003");
    type_and_read("\r");
    EXPECT_NOTES("\003 \r");
  }
  close_all(loop);
}

TEST(io_mode_leaves_output_alone_and_normal_mode_undoes_it) {
  open_tty();
  struct termios before = settings();
  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW));
  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_IO));
  EXPECT(!is_cooked() && !(settings().c_oflag & OPOST));
  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_NORMAL));
  EXPECT_EQ(settings().c_iflag, before.c_iflag);
  EXPECT_EQ(settings().c_oflag, before.c_oflag);
  EXPECT(is_cooked());
  close_all(loop);
}

static void write_too_much(void *fd) {
  static char bytes[1 << 20];
  EXPECT_NE(write(*(int *)fd, bytes, sizeof bytes), 0);
}

TEST(a_mode_is_set_while_nobody_takes_the_output) {
  DIFFERS("tty-mode-at-once");
  uv_thread_t writer;
  char byte;
  open_terminal(O_RDWR);
  int blocking = dup(slave);
  EXPECT_OK(uv_tty_init(loop, &tty, slave, 0));
  EXPECT_OK(uv_thread_create(&writer, write_too_much, &blocking));
  EXPECT_EQ(read(master, &byte, 1), 1);
  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW));
  EXPECT(!is_cooked());
  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_NORMAL));
  EXPECT(is_cooked());
  close_all(loop);
  EXPECT_OK(close(master));
  EXPECT_OK(uv_thread_join(&writer));
}

TEST(setting_raw_mode_again_keeps_adjustments_but_undoes_a_shells_reset) {
  open_tty();
  struct termios cooked = settings();
  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW));
  struct termios adjusted = settings();
  adjusted.c_lflag |= ISIG;
  EXPECT_OK(tcsetattr(slave, TCSANOW, &adjusted));
  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW));
  EXPECT(settings().c_lflag & ISIG);
  DIFFERS("tty-mode-at-once");
  EXPECT_OK(tcsetattr(slave, TCSANOW, &cooked));
  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW));
  EXPECT(!is_cooked());
  close_all(loop);
}

TEST(an_unknown_mode_is_refused) {
  DIFFERS("no-abort");
  open_tty();
  EXPECT_ERROR(uv_tty_set_mode(&tty, (uv_tty_mode_t)(UV_TTY_MODE_RAW_VT + 1)), UV_EINVAL);
  close_all(loop);
}

static void reset_from_handler(int signum) {
  (void)signum;
  if (uv_tty_reset_mode() != 0) /* NOLINT(bugprone-signal-handler,cert-sig30-c): it is safe */
    _exit(1);
}

TEST(a_reset_restores_the_terminal_even_from_a_signal_handler) {
  EXPECT_OK(uv_tty_reset_mode());
  open_tty();
  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW));
  (void)signal(SIGUSR1, reset_from_handler);
  EXPECT_OK(raise(SIGUSR1));
  EXPECT(is_cooked());
  close_all(loop);
}

TEST(closing_restores_the_terminal) {
  int size[2];
  open_tty();
  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW));
  close_all(loop);
  EXPECT(is_cooked());
  EXPECT_OK(uv_tty_reset_mode());
  EXPECT_ERROR(uv_tty_get_winsize(&tty, &size[0], &size[1]), UV_EBADF);
}

TEST(the_size_is_that_of_the_window) {
  int width;
  int height;
  open_tty();
  EXPECT_OK(ioctl(master, TIOCSWINSZ, &(struct winsize){.ws_col = 132, .ws_row = 43}));
  EXPECT_OK(uv_tty_get_winsize(&tty, &width, &height));
  EXPECT_EQ(width, 132);
  EXPECT_EQ(height, 43);
  close_all(loop);
}

TEST(the_virtual_terminal_state_is_for_windows) {
  uv_tty_vtermstate_t state;
  uv_tty_set_vterm_state(UV_TTY_SUPPORTED);
  EXPECT_ERROR(uv_tty_get_vterm_state(&state), UV_ENOTSUP);
}
