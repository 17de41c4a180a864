/* Refuses a program that would go on using libuv, rather than let it seem to run on xuv. */

#include "xuv-run.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  LONGEST_INTERPRETER_LINE = 256,
  MOST_WORDS = LONGEST_INTERPRETER_LINE / 2,
  DEEPEST_INTERPRETER = 4
};

static bool is_program(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

/* The file that execvp() will run, or NULL. */
static char *locate(const char *name) {
  if (strchr(name, '/') != NULL)
    return is_program(name) ? text_format("%s", name) : NULL;

  const char *entry = getenv("PATH");
  if (entry == NULL)
    entry = "/bin:/usr/bin";
  for (;; entry++) {
    int length = (int)strcspn(entry, ":");
    char *path = text_format("%.*s%s%s", length, entry, length > 0 ? "/" : "", name);
    if (is_program(path))
      return path;
    free(path);
    entry += length;
    if (*entry == '\0')
      return NULL;
  }
}

#define HOLDS(image, text) (memmem((image)->bytes, (image)->size, text, sizeof(text) - 1) != NULL)

/* It names no shared libuv, yet has libuv's symbols or, if stripped, strings that only libuv has.
 * Julia's is in one of its libraries. */
static bool has_libuv_inside(const struct image *image) {
  /* Searching all of Node.js would take as long as starting it. */
  struct image names = embedded_dynamic_names(image);
  if (HOLDS(&names, "\0uv_run\0") && !HOLDS(&names, "xuv_") && !HOLDS(&names, "libxuv."))
    return !HOLDS(&names, "\0libuv.so");
  if (HOLDS(image, "\0libuv.so") || HOLDS(image, "libuv.1.dylib\0"))
    return false;
  bool has_code = HOLDS(image, "\0uv_run\0") ||
                  (HOLDS(image, "UV_THREADPOOL_SIZE") && HOLDS(image, "EAI_BADHINTS"));
  if (!has_code)
    return HOLDS(image, "\0libjulia.so");
  return !HOLDS(image, "libxuv.") && !HOLDS(image, "XUV_TRACE");
}

/* Splits a script's first line into `words`, which end with NULL and are never freed. */
static void read_interpreter_line(const struct image *script, char *words[MOST_WORDS]) {
  size_t length = script->size < LONGEST_INTERPRETER_LINE ? script->size : LONGEST_INTERPRETER_LINE;
  char *line = text_format("%.*s", (int)length - 2, script->bytes + 2);
  line[strcspn(line, "\n")] = '\0';
  char *rest;
  for (char *text = line; (*words = strtok_r(text, " \t", &rest)) != NULL; text = NULL)
    words++;
}

static bool is_env(const char *path) {
  const char *base = path != NULL ? strrchr(path, '/') : NULL;
  return base != NULL && strcmp(base, "/env") == 0;
}

/* The program that the `words` of an interpreter line come to, seen through env(1). */
static char **interpreter_among(char **words) {
  if (!is_env(*words))
    return words;
  do
    words++;
  while (*words != NULL && (**words == '-' || strchr(*words, '=') != NULL));
  return words;
}

static const char *obstacle_of(const char *path) {
  struct image image;
  if (!image_map(&image, path))
    return NULL;
  const char *obstacle = signature_obstacle(&image);
  image_unmap(&image);
  return obstacle;
}

static void check_signature(const char *path) {
  const char *obstacle = obstacle_of(path);
  if (obstacle != NULL)
    fail(EXIT_CANNOT_RUN,
         "%s %s, which drops the setting that loads xuv; "
         "give xuv-run the program that uses libuv, in a build that is not signed so",
         path, obstacle);
}

/* Whether env(1) would only look the interpreter up, and pass on the words that follow it. */
static bool is_plain_env(char **words) {
  char **interpreter = interpreter_among(words);
  if (!is_env(*words) || *interpreter == NULL ||
      interpreter != words + (strcmp(words[1], "-S") == 0 ? 2 : 1))
    return false;
  while (*interpreter != NULL && strpbrk(*interpreter, "\\$#'\"") == NULL)
    interpreter++;
  return *interpreter == NULL;
}

static size_t count_words(char **words) {
  size_t count = 0;
  while (words[count] != NULL)
    count++;
  return count;
}

static char **script_command(char **interpreter, const char *script, char **arguments) {
  size_t before = count_words(interpreter), after = count_words(arguments);
  char **command = (char **)calloc(before + 1 + after + 1, sizeof *command);
  if (command == NULL)
    fail(EXIT_OWN_FAILURE, "out of memory");
  memcpy((void *)command, (void *)interpreter, before * sizeof *command);
  command[before] = text_format("%s", script);
  memcpy((void *)(command + before + 1), (void *)arguments, after * sizeof *command);
  return command;
}

static bool changes_identity(const struct stat *status) {
  return ((status->st_mode & S_ISUID) != 0 && status->st_uid != getuid()) ||
         ((status->st_mode & S_ISGID) != 0 && status->st_gid != getgid());
}

/* Sets `words` to the interpreter line if `path` is a script, and else to none. */
static void check_file(const char *path, char *words[MOST_WORDS], char **with_libuv) {
  struct stat status;
  struct image image;
  words[0] = NULL;
  if (stat(path, &status) != 0)
    return;
  check_signature(path);
  if (changes_identity(&status))
    fail(EXIT_CANNOT_RUN, "%s is set-uid or set-gid, so the loader would ignore xuv", path);
  if (!image_map(&image, path))
    return; /* A file may be run that may not be read. */

  if (image.size >= 2 && memcmp(image.bytes, "#!", 2) == 0)
    read_interpreter_line(&image, words);
  else if (has_libuv_inside(&image))
    *with_libuv = text_format("%s", path);
  image_unmap(&image);
}

char **program_check(char **command, char **with_libuv) {
  const char *name = *command;
  char *path = locate(name);
  if (path == NULL && strchr(name, '/') != NULL && access(name, F_OK) == 0)
    fail(EXIT_CANNOT_RUN, "%s is not an executable file", name);
  if (path == NULL)
    fail(EXIT_NOT_FOUND, "%s: program not found", name);

  for (int depth = 0; path != NULL && depth <= DEEPEST_INTERPRETER; depth++) {
    char *words[MOST_WORDS];
    check_file(path, words, with_libuv);
    char **interpreter = interpreter_among(words);
    /* macOS protects env(1), with which most scripts begin. So its work is done here. */
    if (depth == 0 && is_plain_env(words) && obstacle_of(*words) != NULL)
      command = script_command(interpreter, path, command + 1);
    else if (is_env(*words))
      check_signature(*words);
    free(path);
    path = *interpreter != NULL ? locate(*interpreter) : NULL;
  }
  free(path);
  return command;
}
