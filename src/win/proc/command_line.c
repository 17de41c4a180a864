/* Quoting arguments, for the C runtime and for cmd.exe. */
#include "command_line.h"

#include "base/memory.h"

/* No registry commands, no !variables!, and only the outermost quotes are stripped. */
#define BATCH_PREFIX "cmd.exe /d /e:on /v:off /s /c \""

/* Quotes would not do for these: a script takes them off with %~1, and parses the rest again. */
#define BATCH_OPERATORS "%!^&|<>"

#define PROGRAM_SEPARATORS " \t\n\v\""
#define BATCH_SEPARATORS " ,;=()"

/* At worst each byte is escaped, and each word gets two quotes and a separator. */
static char *allocate_line(char *const *args, size_t extra) {
  size_t size = extra + 1;
  for (; *args; args++)
    size += 2 * strlen(*args) + 3;
  return memory_allocate(size);
}

static char *put(char *end, const char *text) {
  while (*text)
    *end++ = *text++;
  return end;
}

static char *put_in_quotes(char *end, const char *text) {
  return put(put(put(end, "\""), text), "\"");
}

static bool needs_quotes(const char *word, const char *separators) {
  return !*word || strpbrk(word, separators);
}

/* Backslashes are special only in a run that ends at a quote, which halves the run. */
static char *put_escaped(char *end, const char *word) {
  *end++ = '"';
  for (size_t backslashes = 0;; word++) {
    if (*word == '"' || !*word) {
      size_t added = backslashes + (*word == '"');
      end = (char *)memset(end, '\\', added) + added;
    }
    if (!*word)
      return put(end, "\"");
    backslashes = *word == '\\' ? backslashes + 1 : 0;
    *end++ = *word;
  }
}

static char *put_arguments(char *end, char *const *args, bool verbatim, const char *separators) {
  for (; *args; args++) {
    *end++ = ' ';
    end = !verbatim && needs_quotes(*args, separators) ? put_escaped(end, *args) : put(end, *args);
  }
  return end;
}

int command_line_for_program(char *const *args, bool verbatim, char **line) {
  *line = NULL;
  if (!verbatim && strchr(args[0], '"'))
    return UV_EINVAL;
  char *end = *line = allocate_line(args, 0);
  if (!end)
    return UV_ENOMEM;
  bool quoted = !verbatim && needs_quotes(args[0], PROGRAM_SEPARATORS);
  end = quoted ? put_in_quotes(end, args[0]) : put(end, args[0]);
  *put_arguments(end, args + 1, verbatim, PROGRAM_SEPARATORS) = '\0';
  return 0;
}

static bool ends_in(const char *path, size_t length, const char *lower_case) {
  size_t count = strlen(lower_case);
  if (length < count)
    return false;
  for (path += length - count; *lower_case; path++, lower_case++)
    if ((*path >= 'A' && *path <= 'Z' ? *path - 'A' + 'a' : *path) != *lower_case)
      return false;
  return true;
}

/* Windows drops the dots and spaces at the end of a name. */
bool command_line_is_batch_file(const char *path) {
  size_t length = strlen(path);
  while (length > 0 && (path[length - 1] == '.' || path[length - 1] == ' '))
    length--;
  return ends_in(path, length, ".bat") || ends_in(path, length, ".cmd");
}

static bool is_free_of(const char *text, const char *unwanted) {
  for (; *text; text++)
    if ((unsigned char)*text < ' ' || strchr(unwanted, *text))
      return false;
  return true;
}

int command_line_for_batch_file(const char *script, char *const *args, bool verbatim, char **line) {
  *line = NULL;
  if (!is_free_of(script, "%\""))
    return UV_EINVAL;
  for (char *const *word = args + 1; *word; word++)
    if (!is_free_of(*word, verbatim ? BATCH_OPERATORS : BATCH_OPERATORS "\""))
      return UV_EINVAL;
  char *end = *line = allocate_line(args + 1, strlen(BATCH_PREFIX "\"\"\"") + strlen(script));
  if (!end)
    return UV_ENOMEM;
  end = put_in_quotes(put(end, BATCH_PREFIX), script);
  *put(put_arguments(end, args + 1, verbatim, BATCH_SEPARATORS), "\"") = '\0';
  return 0;
}
