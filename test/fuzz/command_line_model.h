/* How Windows programs and cmd.exe read a command line, after Microsoft's manuals, and what must
 * hold of the lines that we make. */
#ifndef TEST_FUZZ_COMMAND_LINE_MODEL_H
#define TEST_FUZZ_COMMAND_LINE_MODEL_H

#include "base/memory.h"
#include "fuzz.h"
#include "win/proc/command_line.h"

static inline bool ends_word(char letter, bool quoted) {
  return !letter || (!quoted && (letter == ' ' || letter == '\t'));
}

/* In the program's name quotes only group. Returns the rest of the line. */
static inline const char *require_name(const char *line, const char *expected) {
  for (bool quoted = false; !ends_word(*line, quoted); line++) {
    if (*line == '"')
      quoted = !quoted;
    else
      REQUIRE(*line == *expected++);
  }
  REQUIRE(!*expected);
  return line;
}

static inline const char *require_argument(const char *line, const char *expected) {
  line += strspn(line, " \t");
  REQUIRE(*line);
  for (bool quoted = false; !ends_word(*line, quoted); line++) {
    size_t run = strspn(line, "\\");
    bool before_quote = line[run] == '"';
    for (size_t kept = before_quote ? run / 2 : run; kept > 0; kept--)
      REQUIRE(*expected++ == '\\');
    line += run;
    if (before_quote && run % 2 == 0) {
      REQUIRE(!quoted || line[1] != '"'); /* the runtimes disagree about that */
      quoted = !quoted;
    } else if (ends_word(*line, quoted)) {
      break;
    } else {
      REQUIRE(*line == *expected++);
    }
  }
  REQUIRE(!*expected);
  return line;
}

static inline void require_words(const char *line, char *const *args) {
  line = require_name(line, *args++);
  for (; *args; args++)
    line = require_argument(line, *args);
  REQUIRE(!*line);
}

static inline void require_round_trip(char *const *args) {
  char *line;
  int error = command_line_for_program(args, false, &line);
  REQUIRE(error == (strchr(args[0], '"') ? UV_EINVAL : 0));
  if (!error)
    require_words(line, args);
  memory_free(line);
}

/* The script is `args[0]`. Its arguments are harmless even once it has taken their quotes off. */
static inline void require_no_second_command(char *const *args, bool verbatim) {
  char *line;
  if (command_line_for_batch_file(args[0], args, verbatim, &line) != 0)
    return;
  char *command = strchr(line, '"') + 1;
  char *end = command + strlen(command) - 1;
  REQUIRE(*end == '"' && !strpbrk(command, "%\r\n\x1a"));
  *end = '\0';
  REQUIRE(*command == '"' && !strpbrk(require_name(command, args[0]), "&|<>^!"));
  if (!verbatim)
    require_words(command, args);
  memory_free(line);
}

static inline void require_safe_lines(char *const *args) {
  require_round_trip(args);
  require_no_second_command(args, false);
  require_no_second_command(args, true);
}

#endif
