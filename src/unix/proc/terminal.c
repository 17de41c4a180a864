/* Unix terminals: opening them, their modes, and putting them back. */
#include "seam/terminal.h"
#include "net/net.h"
#include "proc/pty.h"
#include "seam/os.h"
#include "unix.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>

struct terminal {
  uv_stream_t stream;
  struct termios normal; /* unless that is the mode */
  uv_tty_mode_t mode;
};
OVERLAY(terminal, uv_tty_t)

/* The first terminal to leave normal mode, for uv_tty_reset_mode(). That may be called from a
 * signal handler, hence the kind of lock. */
static struct {
  atomic_int holder; /* the process that has locked it, so that a forked child is not kept out */
  int fd;
  struct termios settings;
} original = {.fd = -1};

static bool try_lock_original(void) {
  pid_t self = getpid();
  return atomic_exchange(&original.holder, self) != self;
}

static void lock_original(void) {
  while (!try_lock_original())
    os_yield();
}

static void unlock_original(void) {
  atomic_store(&original.holder, 0);
}

/* Being non-blocking belongs to the open file, which the shell and others share. So open the
 * terminal anew, and make `file` a copy of that. A master would give another terminal. */
static int reopen(int file, int access) {
  char path[TERMINAL_PATH_SIZE];
  if (pty_is_master(file) || ttyname_r(file, path, sizeof path) != 0)
    return -1;
  int fd;
  SET_UNINTERRUPTED(fd, open(path, access | O_NOCTTY | O_CLOEXEC | O_NONBLOCK));
  if (fd < 0)
    return -1;
  int result;
  SET_UNINTERRUPTED(result, dup2(fd, file));
  if (result < 0) {
    descriptor_close(fd);
    return -1;
  }
  if (file > STDERR_FILENO)
    (void)descriptor_set_close_on_exec(file, true);
  return fd;
}

int terminal_open(uv_tty_t *tty, uv_file file) {
  uv_handle_type type = uv_guess_handle(file);
  if (type == UV_FILE || type == UV_UNKNOWN_HANDLE)
    return UV_EINVAL;
  int flags = fcntl(file, F_GETFL);
  if (flags < 0)
    return -errno;
  int access = flags & O_ACCMODE;
  int fd = type == UV_TTY ? reopen(file, access) : file;
  if (fd < 0) {
    fd = file;
    handle_set_to(tty, STREAM_BLOCKING_WRITES, access != O_RDONLY);
  }
  int error = handle_has(tty, STREAM_BLOCKING_WRITES) ? 0 : descriptor_set_nonblocking(fd, true);
  if (error) {
    if (fd != file)
      descriptor_close(fd);
    return error;
  }
  transport_adopt((uv_stream_t *)tty, fd);
  terminal_of(tty)->mode = UV_TTY_MODE_NORMAL;
  return (access != O_WRONLY ? UV_READABLE : 0) | (access != O_RDONLY ? UV_WRITABLE : 0);
}

static struct termios settings_for(struct termios settings, uv_tty_mode_t mode) {
  if (mode == UV_TTY_MODE_NORMAL)
    return settings;
  settings.c_iflag &= ~(tcflag_t)(BRKINT | ICRNL | ISTRIP | IXON);
  settings.c_lflag &= ~(tcflag_t)(ECHO | ICANON | IEXTEN | ISIG);
  settings.c_cflag |= CS8;
  settings.c_cc[VMIN] = 1;
  settings.c_cc[VTIME] = 0;
  if (mode == UV_TTY_MODE_RAW) {
    settings.c_iflag &= ~(tcflag_t)INPCK;
    settings.c_oflag |= ONLCR;
  } else {
    settings.c_iflag &= ~(tcflag_t)(IGNBRK | IGNCR | INLCR | PARMRK);
    settings.c_oflag &= ~(tcflag_t)OPOST;
    settings.c_lflag &= ~(tcflag_t)ECHONL;
    settings.c_cflag &= ~(tcflag_t)PARENB;
  }
  return settings;
}

/* Waiting for the output to drain could take for ever, and what is queued is translated already. */
static int apply(int fd, const struct termios *settings) {
  RETURN_UNINTERRUPTED(tcsetattr(fd, TCSANOW, settings));
}

static int remember_normal(struct terminal *terminal, int fd) {
  if (tcgetattr(fd, &terminal->normal) != 0)
    return -errno;
  lock_original();
  if (original.fd < 0) {
    original.fd = fd;
    original.settings = terminal->normal;
  }
  unlock_original();
  return 0;
}

/* As a shell leaves it after the program was suspended, or a child when it ends. */
static bool edits_lines(int fd) {
  struct termios present;
  return tcgetattr(fd, &present) == 0 && present.c_lflag & ICANON;
}

int terminal_set_mode(uv_tty_t *tty, uv_tty_mode_t mode) {
  struct terminal *terminal = terminal_of(tty);
  int fd = stream_watcher(tty)->fd;
  if (mode == UV_TTY_MODE_RAW_VT)
    mode = UV_TTY_MODE_RAW;
  if (mode == terminal->mode && (mode == UV_TTY_MODE_NORMAL || !edits_lines(fd)))
    return 0;
  int error = terminal->mode == UV_TTY_MODE_NORMAL ? remember_normal(terminal, fd) : 0;
  if (error)
    return error;
  struct termios settings = settings_for(terminal->normal, mode);
  error = apply(fd, &settings);
  if (!error)
    terminal->mode = mode;
  return error;
}

int terminal_size(uv_tty_t *tty, int *columns, int *rows) {
  struct winsize size;
  int error;
  SET_UNINTERRUPTED(error, ioctl(stream_watcher(tty)->fd, TIOCGWINSZ, &size));
  if (error < 0)
    return error;
  *columns = size.ws_col;
  *rows = size.ws_row;
  return 0;
}

/* A reset could not reach the terminal after this, and might reach another by the same number. */
void terminal_close(uv_tty_t *tty) {
  lock_original();
  if (original.fd >= 0 && original.fd == stream_watcher(tty)->fd) {
    (void)apply(original.fd, &original.settings);
    original.fd = -1;
  }
  unlock_original();
}

int uv_tty_reset_mode(void) {
  if (!try_lock_original())
    return UV_EBUSY;
  int saved = errno;
  int error = original.fd < 0 ? 0 : apply(original.fd, &original.settings);
  errno = saved;
  unlock_original();
  return error;
}

void uv_tty_set_vterm_state(uv_tty_vtermstate_t state) {
  (void)state;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): Windows writes there. */
int uv_tty_get_vterm_state(uv_tty_vtermstate_t *state) {
  (void)state;
  return UV_ENOTSUP;
}
