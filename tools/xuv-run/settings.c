/* Checks the options here, where a mistake can be named, and hands them to the library. */

#include "xuv-run.h"

#include <errno.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* The program may change its folder before it writes. */
static char *absolute_path(const char *file) {
  if (file[0] == '/')
    return text_format("%s", file);
  char *folder = realpath(".", NULL);
  if (folder == NULL)
    fail(EXIT_OWN_FAILURE, "cannot find the current folder: %s", strerror(errno));
  char *path = text_format("%s/%s", folder, file);
  free(folder);
  return path;
}

/* A forgotten file name makes the program or its script the value of --trace. */
static bool may_be_trace(const char *path) {
  const char *ending = strrchr(path, '.');
  if (ending != NULL && strcasecmp(ending, ".json") == 0)
    return true;
  static const char opening[] = "[{\"ph\":\"M\",";
  char start[sizeof opening - 1];
  FILE *file = fopen(path, "rb");
  if (file == NULL)
    return false;
  size_t size = fread(start, 1, sizeof start, file);
  bool is_read = !ferror(file);
  return fclose(file) == 0 && is_read && memcmp(start, opening, size) == 0;
}

/* Removes an old trace, for the first process to find the name free takes it. Gives NULL, or the
 * reason that no trace can go there. */
static const char *remove_old_trace(const char *path) {
  struct stat status;
  if (lstat(path, &status) == 0) {
    if (!S_ISREG(status.st_mode))
      return S_ISDIR(status.st_mode) ? strerror(EISDIR) : "Not a regular file";
    if (!may_be_trace(path))
      return "File exists and is not a trace";
    return access(path, W_OK) == 0 && unlink(path) == 0 ? NULL : strerror(errno);
  }
  if (errno != ENOENT || path[strlen(path) - 1] == '/')
    return strerror(errno);
  char *copy = text_format("%s", path);
  const char *reason = access(dirname(copy), W_OK | X_OK) == 0 ? NULL : strerror(errno);
  free(copy);
  return reason;
}

void settings_trace(const char *file) {
  char *path = absolute_path(file);
  const char *reason = remove_old_trace(path);
  if (reason != NULL)
    fail(EXIT_OWN_FAILURE, "cannot write the trace to %s: %s", file, reason);
  environment_set("XUV_TRACE", path);
  free(path);
}

/* 0 for a unit that is not known. */
static double nanoseconds_in(const char *unit) {
  static const struct {
    const char *name;
    double nanoseconds;
  } units[] = {{"ns", 1}, {"us", 1e3}, {"\xC2\xB5s", 1e3}, {"ms", 1e6}, {"s", 1e9}};

  unit += strspn(unit, " ");
  size_t length = strcspn(unit, " ");
  if (unit[length + strspn(unit + length, " ")] != '\0')
    return 0;
  for (size_t i = 0; i < sizeof units / sizeof units[0]; i++) {
    if (strlen(units[i].name) == length && strncasecmp(unit, units[i].name, length) == 0)
      return units[i].nanoseconds;
  }
  return 0;
}

void settings_slow(const char *duration) {
  char *unit;
  double count = strtod(duration, &unit);
  double scale = nanoseconds_in(unit);
  if (unit == duration || scale == 0)
    fail(EXIT_OWN_FAILURE, "--slow %s: give a number and a unit (ns, us, ms or s), such as 50ms",
         duration);
  double nanoseconds = count * scale;
  if (!(nanoseconds >= 1 && nanoseconds <= 86400e9))
    fail(EXIT_OWN_FAILURE, "--slow %s: the duration must be from 1ns to 86400s", duration);

  char *text = text_format("%.0f", nanoseconds);
  environment_set("XUV_SLOW", text);
  free(text);
}
