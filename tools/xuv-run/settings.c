/* Checks the options here, where a mistake can be named, and hands them to the library. */

#include "xuv-run.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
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

/* What an option measures. The units end with one that has no name. */
struct measure {
  const char *form;
  const char *range;
  double least, most;
  struct unit {
    const char *name;
    double scale;
  } units[12];
};

/* 0 for a unit that is not known. */
static double scale_of(const struct unit *units, const char *name) {
  name += strspn(name, " ");
  size_t length = strcspn(name, " ");
  if (name[length + strspn(name + length, " ")] != '\0')
    return 0;
  while (units->name != NULL &&
         (strlen(units->name) != length || strncasecmp(name, units->name, length) != 0))
    units++;
  return units->scale;
}

static void set_measured(const struct setting *setting, const char *value,
                         const struct measure *measure) {
  char *unit;
  double count = strtod(value, &unit);
  double scale = scale_of(measure->units, unit);
  if (unit == value || scale == 0)
    fail(EXIT_OWN_FAILURE, "%s %s: give a number and a unit %s", setting->option, value,
         measure->form);
  double amount = count * scale;
  if (!(amount >= measure->least && amount <= measure->most))
    fail(EXIT_OWN_FAILURE, "%s %s: the %s", setting->option, value, measure->range);

  char *text = text_format("%.0f", amount);
  environment_set(setting->variable, text);
  free(text);
}

static const struct measure duration = {
    "(ns, us, ms or s), such as 50ms",
    "duration must be from 1ns to 86400s",
    1,
    86400e9,
    {{"ns", 1}, {"us", 1e3}, {"\xC2\xB5s", 1e3}, {"ms", 1e6}, {"s", 1e9}}};

static void set_duration(const struct setting *setting, const char *value) {
  set_measured(setting, value, &duration);
}

/* The library wakes up by these, so a shorter one would keep a processor busy. */
static void set_interval(const struct setting *setting, const char *value) {
  struct measure interval = duration;
  interval.range = "duration must be from 1ms to 86400s";
  interval.least = 1e6;
  set_measured(setting, value, &interval);
}

static const struct setting *trace_size; /* the one that was given, or NULL */

static void set_trace_size(const struct setting *setting, const char *value) {
  static const struct measure size = {"(K, M or G), such as 20M",
                                      "size must be from 512K to 1024G",
                                      0x1p19,
                                      0x1p40,
                                      {{"K", 0x1p10},
                                       {"KB", 0x1p10},
                                       {"KiB", 0x1p10},
                                       {"M", 0x1p20},
                                       {"MB", 0x1p20},
                                       {"MiB", 0x1p20},
                                       {"G", 0x1p30},
                                       {"GB", 0x1p30},
                                       {"GiB", 0x1p30}}};
  if (trace_size != NULL && trace_size != setting)
    fail(EXIT_OWN_FAILURE, "give either %s or %s", trace_size->option, setting->option);
  trace_size = setting;
  unsetenv("XUV_TRACE_LATEST"); /* the library would prefer one that is inherited */
  set_measured(setting, value, &size);
}

static void set_seed(const struct setting *setting, const char *value) {
  const char *digits = value + strspn(value, " ");
  char *rest;
  errno = 0;
  unsigned long long seed = strtoull(digits, &rest, 10);
  if (strspn(digits, "0123456789") == 0 || errno != 0 || rest[strspn(rest, " ")] != '\0')
    fail(EXIT_OWN_FAILURE, "%s %s: the seed must be a whole number from 0 to %llu", setting->option,
         value, ULLONG_MAX);
  char *text = text_format("%llu", seed);
  environment_set(setting->variable, text);
  free(text);
}

const struct setting settings[] = {
    {"--chaos", "XUV_CHAOS", set_seed},
    {"--stuck", "XUV_STUCK", set_interval},
    {"--slow", "XUV_SLOW", set_duration},
    {"--alive", "XUV_ALIVE", set_interval},
    {"--trace-limit", "XUV_TRACE_LIMIT", set_trace_size},
    {"--trace-latest", "XUV_TRACE_LATEST", set_trace_size},
    {NULL, NULL, NULL},
};

void settings_check(bool has_trace) {
  if (trace_size != NULL && !has_trace)
    fail(EXIT_OWN_FAILURE, "%s needs --trace", trace_size->option);
}
