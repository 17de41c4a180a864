/* Refuses a program that would go on using libuv, rather than let it seem to run on xuv. */

#include "xuv-run.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  LONGEST_INTERPRETER_LINE = 256,
  DEEPEST_INTERPRETER = 4
};

struct image {
  char *bytes;
  size_t size;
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

/* False for a file that may be run but not read. */
static bool image_map(struct image *image, const char *path, off_t size) {
  if (size < 2 || (uintmax_t)size > SIZE_MAX)
    return false;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  image->size = (size_t)size;
  image->bytes = mmap(NULL, image->size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  return image->bytes != MAP_FAILED;
}

#define HOLDS(image, text) (memmem((image)->bytes, (image)->size, text, sizeof(text) - 1) != NULL)

/* It names no shared libuv, yet has libuv's symbols or, if stripped, strings that only libuv has.
 */
static bool has_libuv_inside(const struct image *image) {
  if (HOLDS(image, "\0libuv.so") || HOLDS(image, "libuv.1.dylib\0"))
    return false;
  bool has_code = HOLDS(image, "\0uv_run\0") ||
                  (HOLDS(image, "UV_THREADPOOL_SIZE") && HOLDS(image, "EAI_BADHINTS"));
  return has_code && !HOLDS(image, "libxuv.") && !HOLDS(image, "XUV_TRACE");
}

/* The program on a script's first line, seen through env(1); NULL if there is none. */
static char *interpreter_of(const struct image *script) {
  size_t length = script->size < LONGEST_INTERPRETER_LINE ? script->size : LONGEST_INTERPRETER_LINE;
  char *line = text_format("%.*s", (int)length - 2, script->bytes + 2);
  line[strcspn(line, "\n")] = '\0';

  char *rest;
  const char *word = strtok_r(line, " \t", &rest);
  const char *base = word != NULL ? strrchr(word, '/') : NULL;
  if (base != NULL && strcmp(base, "/env") == 0) {
    do
      word = strtok_r(NULL, " \t", &rest);
    while (word != NULL && (word[0] == '-' || strchr(word, '=') != NULL));
  }
  char *interpreter = word != NULL ? locate(word) : NULL;
  free(line);
  return interpreter;
}

static bool changes_identity(const struct stat *status) {
  return ((status->st_mode & S_ISUID) != 0 && status->st_uid != getuid()) ||
         ((status->st_mode & S_ISGID) != 0 && status->st_gid != getgid());
}

/* Gives the next file to check if `path` is a script, else NULL. */
static char *check_file(const char *path) {
  struct stat status;
  struct image image;
  if (stat(path, &status) != 0)
    return NULL;
  if (changes_identity(&status))
    fail(EXIT_CANNOT_RUN, "%s is set-uid or set-gid, so the loader would ignore xuv", path);
  if (!image_map(&image, path, status.st_size))
    return NULL;

  char *interpreter = NULL;
  if (memcmp(image.bytes, "#!", 2) == 0)
    interpreter = interpreter_of(&image);
  else if (has_libuv_inside(&image))
    fail(EXIT_CANNOT_RUN,
         "%s has libuv compiled in and cannot be switched to xuv; "
         "use a build that links libuv as a shared library",
         path);
  munmap(image.bytes, image.size);
  return interpreter;
}

void program_check(const char *name) {
  char *path = locate(name);
  if (path == NULL && strchr(name, '/') != NULL && access(name, F_OK) == 0)
    fail(EXIT_CANNOT_RUN, "%s is not an executable file", name);
  if (path == NULL)
    fail(EXIT_NOT_FOUND, "%s: program not found", name);

  for (int depth = 0; path != NULL && depth <= DEEPEST_INTERPRETER; depth++) {
    char *next = check_file(path);
    free(path);
    path = next;
  }
  free(path);
}
