/* The library that `xuv-run --embedded` preloads. Before the program starts, it sends each entry
 * point of the libuv that is compiled into it on to xuv. A function that cannot do its job ends the
 * process through refuse(), so a program never runs half switched. */
#ifndef XUV_EMBEDDED_H
#define XUV_EMBEDDED_H

#include "image.h"

#include <stdint.h>

/* Prints "xuv-run: PROGRAM cannot be switched to xuv: ..." and exits. */
_Noreturn void refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* module.c: the program and its libraries */

struct module {
  const char *path;
  uintptr_t base; /* what the loader has added to the file's addresses */
  struct image image;
};

struct function {
  const char *name;
  const char *source; /* the file that a local one was compiled from, or "" */
  unsigned char *code;
  size_t size;
  size_t limit; /* the bytes from `code` to the end of its section */
  bool is_local;
};

/* Maps the file of the one module that has a libuv other than xuv. False if none has. */
bool module_find(struct module *module);

/* Visits each function that the module's symbol tables define, some of them twice. */
typedef void function_visitor(const struct function *function, void *context);
void module_visit(const struct module *module, function_visitor *visit, void *context);

static inline bool has_prefix(const char *name, const char *prefix) {
  while (*prefix != '\0' && *prefix == *name)
    name++, prefix++;
  return *prefix == '\0';
}

/* entries.c: the public functions of that libuv */

enum {
  MOST_ENTRIES = 1024
};

struct entry {
  struct function function;
  void *counterpart;
};

struct entries {
  struct entry list[MOST_ENTRIES]; /* by address */
  size_t count;
  bool lists_internals; /* the module names even the functions that it does not export */
};

void entries_collect(struct entries *entries, const struct module *module);

/* The code of the one with this name, or NULL. */
void *entries_find(const struct entries *entries, const char *name);

/* Gives each its counterpart in `xuv`, and drops the functions that are only named like libuv's. */
void entries_match(struct entries *entries, void *xuv);

/* counterpart.c: opens the build of xuv whose structs are those of this libuv. */
void *counterpart_open(const struct entries *entries);

/* inlining.c: refuses a module whose code may reach libuv other than through the entry points. */
void inlining_check(const struct entries *entries, const struct module *module);

/* redirect.c */
void redirect_all(const struct entries *entries);

/* jump_PROCESSOR.c */

struct jump {
  unsigned char bytes[16];
  size_t size;
};

/* One that reaches any address. */
struct jump jump_far(const void *to);

/* The shortest from one place of a module to another. Its size is 0 if they are too far apart. */
struct jump jump_near(const unsigned char *from, const unsigned char *to);

/* The bytes that may be overwritten: the function's own, and any padding behind it. */
size_t jump_room(const struct function *function);

/* process.c */

/* Whether this process runs the file at `path`. */
bool process_runs(const char *path);

/* Whether an event loop has been opened since this program was executed. */
bool process_has_loop(void);

/* Executes the program anew as the one to be switched, without the drop-in among the preloads. */
_Noreturn void process_restart(void);

#endif
