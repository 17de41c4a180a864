/* Environment blocks: terminated NAME=value strings, sorted by name, and then an empty one. */
#include "base/memory.h"
#include "proc/command.h"

#include <stdlib.h>
#include <wchar.h>

/* A child gets ours unless it is given its own. Winsock, for one, does not start without them. */
static const WCHAR *const essentials[] = {
    L"HOMEDRIVE", L"HOMEPATH",   L"LOGONSERVER", L"PATH",        L"SYSTEMDRIVE", L"SYSTEMROOT",
    L"TEMP",      L"USERDOMAIN", L"USERNAME",    L"USERPROFILE", L"WINDIR",
};

struct variable {
  const WCHAR *text;
  size_t rank; /* of two with one name, the lower counts */
};

/* A name may begin with '=', as those for the folder of each drive do. */
static size_t name_length(const WCHAR *text) {
  return *text ? 1 + wcscspn(text + 1, L"=") : 0;
}

static int compare_names(const WCHAR *first, const WCHAR *second) {
  int order =
      CompareStringOrdinal(first, (int)name_length(first), second, (int)name_length(second), TRUE);
  return order - CSTR_EQUAL;
}

static int compare_variables(const void *left, const void *right) {
  const struct variable *first = left;
  const struct variable *second = right;
  int order = compare_names(first->text, second->text);
  return order ? order : (first->rank > second->rank) - (first->rank < second->rank);
}

static const WCHAR *next_in_block(const WCHAR *text) {
  return text + wcslen(text) + 1;
}

static bool has_value(const WCHAR *text) {
  return text[name_length(text)] == L'=';
}

static const WCHAR *find(const WCHAR *block, const WCHAR *name) {
  for (; *block; block = next_in_block(block))
    if (has_value(block) && compare_names(block, name) == 0)
      return block;
  return NULL;
}

const WCHAR *environment_value(const WCHAR *block, const WCHAR *name) {
  const WCHAR *text = find(block, name);
  return text ? text + name_length(text) + 1 : NULL;
}

/* Even an empty block ends in two terminators. */
static WCHAR *allocate_block(size_t length) {
  return memory_allocate_zeroed(length + 2, sizeof(WCHAR));
}

static int copy_block(const WCHAR *source, WCHAR **block) {
  const WCHAR *end = source;
  while (*end)
    end = next_in_block(end);
  *block = allocate_block((size_t)(end - source));
  if (!*block)
    return UV_ENOMEM;
  wmemcpy(*block, source, (size_t)(end - source));
  return 0;
}

static int sort_into_block(struct variable *variables, size_t count, WCHAR **block) {
  size_t length = 0;
  for (size_t i = 0; i < count; i++)
    length += wcslen(variables[i].text) + 1;
  WCHAR *end = *block = allocate_block(length);
  if (!end)
    return UV_ENOMEM;
  qsort(variables, count, sizeof *variables, compare_variables);
  for (size_t i = 0; i < count; i++) {
    if (i > 0 && compare_names(variables[i - 1].text, variables[i].text) == 0)
      continue;
    size_t size = wcslen(variables[i].text) + 1;
    end = wmemcpy(end, variables[i].text, size) + size;
  }
  return 0;
}

static int merge(WCHAR *const *given, size_t given_count, const WCHAR *ours, WCHAR **block) {
  struct variable *variables =
      memory_allocate_zeroed(given_count + COUNT_OF(essentials), sizeof *variables);
  if (!variables)
    return UV_ENOMEM;
  size_t count = 0;
  for (size_t rank = 0; rank < given_count + COUNT_OF(essentials); rank++) {
    const WCHAR *text =
        rank < given_count ? given[rank] : find(ours, essentials[rank - given_count]);
    if (text && has_value(text))
      variables[count++] = (struct variable){text, rank};
  }
  int error = sort_into_block(variables, count, block);
  memory_free(variables);
  return error;
}

static int build_from(char *const *variables, const WCHAR *ours, WCHAR **block) {
  size_t count = 0;
  while (variables[count])
    count++;
  WCHAR **given = memory_allocate_zeroed(count, sizeof(WCHAR *));
  if (!given)
    return UV_ENOMEM;
  int error = 0;
  for (size_t i = 0; !error && i < count; i++)
    error = wide_from_text(variables[i], &given[i]);
  if (!error)
    error = merge(given, count, ours, block);
  for (size_t i = 0; i < count; i++)
    memory_free(given[i]);
  memory_free(given);
  return error;
}

int environment_build(char *const *variables, WCHAR **block) {
  WCHAR *ours = GetEnvironmentStringsW();
  if (!ours)
    return UV_ENOMEM;
  int error = variables ? build_from(variables, ours, block) : copy_block(ours, block);
  FreeEnvironmentStringsW(ours);
  return error;
}
