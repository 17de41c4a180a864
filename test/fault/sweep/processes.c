/* Scenarios for children and terminals. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>
#include <xuv.h>

#include "scenario.h"

static uv_process_t process;
static uv_pipe_t input, output;
static struct inbox inbox;
static int exits;

static void on_exited(uv_process_t *handle, int64_t status, int signum) {
  (void)signum;
  EXPECT(!uv_is_active(HANDLE_OF(handle)));
  if (observe(status, "an exit"))
    EXPECT_EQ(status, 0);
  exits++;
}

static uv_process_options_t prepare(uv_loop_t *loop) {
  static char *arguments[] = {"/bin/cat", NULL};
  static char *no_variables[] = {NULL};
  EXPECT_OK(uv_pipe_init(loop, &input, 0));
  EXPECT_OK(uv_pipe_init(loop, &output, 0));
  exits = 0;
  return (uv_process_options_t){on_exited, arguments[0], arguments, .env = no_variables};
}

static void send_input(uv_buf_t buffer) {
  static uv_write_t write;
  TRY(REQUEST(&write, uv_write(&write, STREAM_OF(&input), &buffer, 1, on_write)));
  await_requests();
}

static void await_exits(int count) {
  AWAIT(exits >= count);
  EXPECT_EQ(exits, count);
}

SCENARIO(children) {
  uv_process_options_t options = prepare(loop);
  uv_stdio_container_t stdio[] = {{UV_CREATE_PIPE | UV_READABLE_PIPE, {STREAM_OF(&input)}},
                                  {UV_CREATE_PIPE | UV_WRITABLE_PIPE, {STREAM_OF(&output)}},
                                  {.flags = UV_IGNORE},
                                  {UV_INHERIT_FD, {.fd = STDERR_FILENO}}};
  options.stdio = stdio;
  options.stdio_count = COUNT_OF(stdio);
  options.cwd = "/";
  faults_begin();
  MUST(uv_spawn(loop, &process, &options));
  own_child(process.pid);
  TRY(start_reading(&output, &inbox));
  send_input(text_part(0, TEXT_SIZE));
  CLOSE(&input, NULL);
  await_text(&inbox, TEXT_SIZE);
  await_exits(1);
}

SCENARIO(children_without_pidfds) {
  uv_process_options_t options = prepare(loop);
  options.flags = UV_PROCESS_DETACHED | UV_PROCESS_SETUID | UV_PROCESS_SETGID;
  options.uid = getuid();
  options.gid = getgid();
  inject_refusal(CALL_pidfd_open, ENOSYS);
  faults_begin();
  MUST(uv_spawn(loop, &process, &options));
  own_child(process.pid);
  await_exits(1);
}

SCENARIO(failed_spawns) {
  uv_process_options_t options = prepare(loop);
  options.file = "./missing";
  faults_begin();
  int error = uv_spawn(loop, &process, &options);
  EXPECT_LT(error, 0);
  MUST(error == UV_ENOENT ? 0 : error);
}

SCENARIO(watched_processes) {
  pid_t child = fork();
  if (child == 0)
    _exit(pause());
  own_child(child);
  exits = 0;
  faults_begin();
  MUST(xuv_process_watch(loop, &process, child, on_exited));
  TRY(uv_process_kill(&process, SIGKILL));
  await_exits(1);
}

SCENARIO(pseudo_terminals) {
  uv_process_options_t options = prepare(loop);
  faults_begin();
  MUST(xuv_spawn_pty(loop, &process, &options, &(xuv_pty_options_t){&input, &output, 80, 24}));
  own_child(process.pid);
  TRY(xuv_pty_resize(&process, 100, 30));
  TRY(start_reading(&output, &inbox));
  send_input(uv_buf_init("\4", 1));
  await_exits(1);
  AWAIT(inbox.ended);
}

SCENARIO(terminals) {
  static uv_tty_t tty;
  static uv_write_t request;
  uv_buf_t text = text_part(0, TEXT_SIZE);
  int master = own_descriptor(posix_openpt(O_RDWR | O_NOCTTY));
  EXPECT(grantpt(master) == 0 && unlockpt(master) == 0);
  int slave = own_descriptor(open(ptsname(master), O_RDWR | O_NOCTTY));
  allow_error(UV_EINVAL); /* for what seems to be no terminal */
  faults_begin();
  TRY(uv_tty_init(loop, &tty, slave, 0));
  uv_os_fd_t used;
  EXPECT_OK(uv_fileno(HANDLE_OF(&tty), &used));
  give_descriptor(used); /* which is another, if the terminal could be opened anew */
  TRY(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW));
  TRY(uv_tty_get_winsize(&tty, &(int){0}, &(int){0}));
  TRY(start_reading(&tty, &inbox));
  UNHARMED(EXPECT_EQ(write(master, text.base, text.len), text.len));
  TRY(REQUEST(&request, uv_write(&request, STREAM_OF(&tty), &text, 1, on_write)));
  await_text(&inbox, TEXT_SIZE);
  TRY(uv_tty_reset_mode());
}
