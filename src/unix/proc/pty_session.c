/* Setting up a pseudo-terminal and the environment for the program that runs on it. */
#include "proc/launch.h"

#include "base/memory.h"
#include "unix.h"

#include <strings.h>
#include <sys/ioctl.h>
#include <termios.h>

/* The BSDs lack the first, and name the second differently. */
#ifndef IUTF8
#  define IUTF8 0
#endif
#ifdef OXTABS
#  define EXPANDS_TABS OXTABS
#else
#  define EXPANDS_TABS TAB3
#endif

enum {
  DELETE_KEY = 0x7f
};

/* `prefix` is a variable's name and "=". */
static bool has_prefix(const char *entry, const char *prefix) {
  return strncmp(entry, prefix, strlen(prefix)) == 0;
}

static const char *value_in(char **environment, const char *prefix) {
  for (; *environment; environment++)
    if (has_prefix(*environment, prefix))
      return *environment + strlen(prefix);
  return "";
}

/* Where no locale is named, text is UTF-8 as it is everywhere else in the library. */
static bool uses_utf8(char **environment) {
  const char *locale = value_in(environment, "LC_ALL=");
  if (!*locale)
    locale = value_in(environment, "LC_CTYPE=");
  if (!*locale)
    locale = value_in(environment, "LANG=");
  for (const char *rest = locale; *rest; rest++)
    if (strncasecmp(rest, "UTF-8", 5) == 0 || strncasecmp(rest, "UTF8", 4) == 0)
      return true;
  return !*locale;
}

/* Some systems begin with the modes of a serial line: seven bits, parity, and tabs as spaces. */
static int set_modes(int fd, bool utf8) {
  struct termios modes;
  if (tcgetattr(fd, &modes) != 0)
    return -errno;
  modes.c_iflag &= ~(tcflag_t)(ISTRIP | IUTF8);
  modes.c_iflag |= ICRNL | IXON | (utf8 ? IUTF8 : 0);
  modes.c_oflag = (modes.c_oflag & ~(tcflag_t)EXPANDS_TABS) | OPOST | ONLCR;
  modes.c_cflag = (modes.c_cflag & ~(tcflag_t)(CSIZE | PARENB)) | CS8 | CREAD;
  modes.c_lflag |= ISIG | ICANON | IEXTEN | ECHO | ECHOE | ECHOK | ECHOCTL | ECHOKE;
  modes.c_cc[VERASE] = DELETE_KEY;
  /* Editors redraw less on a slow line. */
  (void)cfsetispeed(&modes, B38400);
  (void)cfsetospeed(&modes, B38400);
  RETURN_UNINTERRUPTED(tcsetattr(fd, TCSANOW, &modes));
}

int pty_session_begin(const struct launch *launch) {
  int error;
  SET_UNINTERRUPTED(error, ioctl(STDIN_FILENO, TIOCSCTTY, 0));
  if (error)
    return error;
  /* Without the privilege for this, the change of user fails too, and says so. */
  if (launch->options->flags & UV_PROCESS_SETUID)
    (void)!fchown(STDIN_FILENO, launch->options->uid, (gid_t)-1);
  return set_modes(STDIN_FILENO, uses_utf8(launch_environment(launch)));
}

static bool is_replaced(const char *entry) {
  return has_prefix(entry, "COLUMNS=") || has_prefix(entry, "LINES=") ||
         has_prefix(entry, "TERMCAP=") || strcmp(entry, "TERM=") == 0;
}

char **pty_session_environment(char **inherited) {
  static char usual_terminal[] = "TERM=xterm";
  size_t count = 0;
  while (inherited[count])
    count++;
  char **entries = memory_allocate_zeroed(count + 2, sizeof *entries);
  if (!entries)
    return NULL;
  char **end = entries;
  for (; *inherited; inherited++)
    if (!is_replaced(*inherited))
      *end++ = *inherited;
  if (!*value_in(entries, "TERM="))
    *end = usual_terminal;
  return entries;
}
