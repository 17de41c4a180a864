/* Looks for signs that a compiler or linker has mixed libuv's code with the program's. A copy of a
 * function inside its caller would go on working on structs that xuv fills in otherwise. */
#include "embedded.h"

#include <string.h>

/* A plain link keeps libuv's code together, but for a few functions in sections of their own. */
#define MOST_GAPS 8

struct survey {
  const struct entries *entries;
  bool has_gap[MOST_ENTRIES]; /* other code lies between this entry point and the next */
  size_t gaps;
};

/* By the marks that GCC and LLVM leave. */
static bool was_optimised_at_link_time(const struct function *function) {
  return strstr(function->name, ".lto_priv.") || strstr(function->name, ".llvm.") ||
         strstr(function->source, "<artificial>") || strstr(function->source, ".ltrans") ||
         strstr(function->source, "ld-temp.o");
}

/* How many entry points begin at or below `code`. */
static size_t rank_of(const struct entries *entries, const unsigned char *code) {
  size_t low = 0, high = entries->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (entries->list[middle].function.code <= code)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void examine(const struct function *function, void *context) {
  struct survey *survey = context;
  if (has_prefix(function->name, "uv_")) {
    if (was_optimised_at_link_time(function))
      refuse("its libuv may be inlined into its callers: %s was optimised at link time",
             function->name);
    return;
  }
  size_t rank = rank_of(survey->entries, function->code);
  if (rank == 0)
    return;
  const struct function *before = &survey->entries->list[rank - 1].function;
  if ((size_t)(function->code - before->code) < jump_room(before))
    refuse("its %s() shares code with %s()", before->name, function->name);
  /* libuv's static functions have any name. */
  if (!function->is_local && rank < survey->entries->count && !survey->has_gap[rank]) {
    survey->has_gap[rank] = true;
    survey->gaps++;
  }
}

void inlining_check(const struct entries *entries, const struct module *module) {
  struct survey survey = {.entries = entries};
  module_visit(module, examine, &survey);
  if (survey.gaps > MOST_GAPS)
    refuse("its libuv may be inlined into its callers: their functions alternate %zu times",
           survey.gaps);
  for (size_t i = 1; i < entries->count; i++) {
    const struct function *before = &entries->list[i - 1].function;
    const struct function *next = &entries->list[i].function;
    if ((size_t)(next->code - before->code) < jump_room(before))
      refuse("its %s() shares code with %s()", before->name, next->name);
  }
}
