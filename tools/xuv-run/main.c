/* xuv-run: runs a program that was built for libuv on xuv. It replaces itself with the program, so
 * arguments, signals and the exit status need no passing on. */

#include "xuv-run.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

static const char usage[] =
    "usage: xuv-run [OPTION]... PROGRAM [ARGUMENT]...\n"
    "Runs a program that was built for libuv, and its children, on xuv.\n"
    "\n"
    "  --chaos SEED         cut, delay and reorder I/O as a real system may, to find races\n"
    "  --stuck DURATION     report a callback that has run this long, while it still runs\n"
    "  --slow DURATION      report each callback that ran longer than this, such as 50ms\n"
    "  --alive DURATION     print what keeps each loop alive, at this interval\n"
    "  --checked            report a double close, a wrong thread or a reused request\n"
    "  --embedded           switch the program even if it has libuv compiled in\n"
    "  --trace FILE         record a timeline that Perfetto can open\n"
    "  --trace-limit SIZE   end the trace at this size, such as 20M, in place of 1G\n"
    "  --trace-latest SIZE  keep only the latest events that fit in this size\n"
    "  -h, --help           show this help\n"
    "  --version            show the version\n"
    "\n"
    "The exit status is the program's; or 125 if xuv-run itself fails, 126 if the\n"
    "program cannot run on xuv, and 127 if it is not found.\n";

static _Noreturn void finish_printing(void) {
  if (fflush(stdout) != 0)
    fail(EXIT_OWN_FAILURE, "cannot write: %s", strerror(errno));
  exit(EXIT_SUCCESS);
}

/* The value of "NAME=VALUE" or "NAME VALUE", leaving `*word` on it; NULL for another option. */
static const char *option_value(char ***word, const char *name) {
  size_t length = strlen(name);
  const char *option = **word;
  if (strncmp(option, name, length) != 0 || (option[length] != '\0' && option[length] != '='))
    return NULL;
  const char *value = option[length] == '=' ? option + length + 1 : *++*word;
  if (value == NULL || *value == '\0')
    fail(EXIT_OWN_FAILURE, "%s needs a value; see xuv-run --help", name);
  return value;
}

static void apply_option(char ***word, const char **trace, bool *is_embedded) {
  const char *option = **word;
  if (strcmp(option, "--help") == 0 || strcmp(option, "-h") == 0) {
    fputs(usage, stdout);
    finish_printing();
  }
  if (strcmp(option, "--version") == 0) {
    printf("xuv-run %s (libuv API %d.%d.%d)\n", XUV_VERSION, UV_VERSION_MAJOR, UV_VERSION_MINOR,
           UV_VERSION_PATCH);
    finish_printing();
  }
  if (strcmp(option, "--embedded") == 0) {
    *is_embedded = true;
    return;
  }
  if (strcmp(option, "--checked") == 0) {
    environment_set("XUV_CHECKED", "1");
    return;
  }

  const char *value = option_value(word, "--trace");
  if (value != NULL) {
    *trace = value;
    return;
  }
  for (const struct setting *setting = settings; setting->option != NULL; setting++) {
    value = option_value(word, setting->option);
    if (value != NULL) {
      setting->apply(setting, value);
      return;
    }
  }
  fail(EXIT_OWN_FAILURE, "unknown option %s; see xuv-run --help", option);
}

/* Has the loader put xuv into the program, and gives the command to execute. */
static char **prepare(char **command, bool is_embedded) {
  char *with_libuv = NULL;
  command = program_check(command, &with_libuv);
  if (with_libuv != NULL && !is_embedded)
    fail(EXIT_CANNOT_RUN, "%s has libuv compiled in; give --embedded to switch it to xuv in memory",
         with_libuv);
  if (is_embedded)
    embedded_prepare(with_libuv);
  if (with_libuv == NULL)
    environment_preload(DROPIN_NAME, DROPIN_ALIAS);
  free(with_libuv);
  return command;
}

int main(int argc, char **argv) {
  const char *trace = NULL;
  bool is_embedded = false;
  char **word = argc > 0 ? argv + 1 : argv;
  for (; *word != NULL && **word == '-'; word++) {
    if (strcmp(*word, "--") == 0) {
      word++;
      break;
    }
    apply_option(&word, &trace, &is_embedded);
  }
  if (*word == NULL)
    fail(EXIT_OWN_FAILURE, "no program to run; see xuv-run --help");
  settings_check(trace != NULL);

  word = prepare(word, is_embedded);
  if (trace != NULL)
    settings_trace(trace); /* last, so that a mistake does not cost the old trace */
  execvp(*word, word);
  fail(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "%s: %s", *word, strerror(errno));
}
