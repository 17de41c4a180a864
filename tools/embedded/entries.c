/* Lists the entry points of the embedded libuv, and finds xuv's function for each. */
#include "embedded.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* A linker that is told to export all of libuv exports more than this, whatever is used. */
#define FEWEST_EXPORTS 230

static const struct entry *entry_named(const struct entries *entries, const char *name) {
  for (const struct entry *entry = entries->list; entry < entries->list + entries->count; entry++) {
    if (strcmp(entry->function.name, name) == 0)
      return entry;
  }
  return NULL;
}

void *entries_find(const struct entries *entries, const char *name) {
  const struct entry *entry = entry_named(entries, name);
  return entry != NULL ? entry->function.code : NULL;
}

/* libuv's own names begin with "uv__", and the pieces that a compiler splits off have a dot. */
static void add_if_public(const struct function *function, void *context) {
  struct entries *entries = context;
  if (!has_prefix(function->name, "uv_"))
    return;
  if (has_prefix(function->name, "uv__")) {
    entries->lists_internals |= function->is_local;
    return;
  }
  if (strchr(function->name, '.') != NULL)
    return;
  for (const struct entry *entry = entries->list; entry < entries->list + entries->count; entry++) {
    if (entry->function.code == function->code && strcmp(entry->function.name, function->name) == 0)
      return;
  }
  if (entries->count == MOST_ENTRIES)
    refuse("it has over %d functions that are named like libuv's", MOST_ENTRIES);
  entries->list[entries->count++] = (struct entry){*function, NULL};
}

static int compare_addresses(const void *first, const void *second) {
  const struct entry *a = first, *b = second;
  return (a->function.code > b->function.code) - (a->function.code < b->function.code);
}

void entries_collect(struct entries *entries, const struct module *module) {
  module_visit(module, add_if_public, entries);
  qsort(entries->list, entries->count, sizeof *entries->list, compare_addresses);
  if (!entries->lists_internals && entries->count < FEWEST_EXPORTS)
    refuse("it exports only %zu of libuv's functions, and has no symbol table that lists the rest",
           entries->count);
}

void entries_match(struct entries *entries, void *xuv) {
  /* Where libuv's functions are global, a local one that xuv lacks is the program's own. */
  const struct entry *sample = entry_named(entries, "uv_loop_size");
  bool are_global = sample != NULL && !sample->function.is_local;
  size_t kept = 0;
  for (struct entry *entry = entries->list; entry < entries->list + entries->count; entry++) {
    entry->counterpart = dlsym(xuv, entry->function.name);
    if (entry->counterpart != NULL)
      entries->list[kept++] = *entry;
    else if (!are_global || !entry->function.is_local)
      refuse("xuv has no counterpart of its %s()", entry->function.name);
  }
  entries->count = kept;
  (void)dlerror();
}
