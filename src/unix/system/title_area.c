/* The memory of the program's arguments, reused for its title.
 *
 * The environment's strings follow the arguments. They are moved away, so that a title may be
 * longer than the command line, but their old place is written only when a title needs it. */
#include "system/system_unix.h"

#include <stdlib.h>

enum {
  /* Linux shows no more than a page of a title that outgrows the arguments. */
  WANTED_SIZE = 4096,
  NAME_SIZE = 256
};

static struct {
  char *start;
  size_t size;
  size_t dirty; /* So many bytes may show, and are cleared for the next title. */
} area;

/* Has the C library make its own copy of the environment's entry number `index`. */
static bool move_variable(size_t index) {
  const char *entry = environment_entries()[index];
  size_t length = strcspn(entry, "=");
  if (entry[length] != '=' || length >= NAME_SIZE)
    return false;

  char name[NAME_SIZE];
  memcpy(name, entry, length);
  name[length] = '\0';
  /* If the name occurs twice, setenv would change the other one. */
  const char *value = entry + length + 1;
  return getenv(name) == value && setenv(name, value, 1) == 0 &&
         environment_entries()[index] != entry;
}

void os_title_setup(int argc, char **argv) {
  area.start = argv[0];
  area.size = 0;
  for (int i = 0; i < argc && argv[i] == area.start + area.size; i++)
    area.size += strlen(argv[i]) + 1;
  area.dirty = area.size;

  for (size_t i = 0; area.size < WANTED_SIZE && environment_entries() != NULL; i++) {
    const char *entry = environment_entries()[i];
    if (entry != area.start + area.size || !move_variable(i))
      break;
    size_t size = area.size + strlen(entry) + 1;
    area.size = SMALLER(size, WANTED_SIZE);
  }
}

bool title_area_is_claimed(void) {
  return area.start != NULL;
}

int title_area_write(const char *title) {
  size_t size = strlen(title) + 1;
  if (size > area.size)
    return UV_ENOBUFS;
  memset(area.start, 0, area.dirty);
  memcpy(area.start, title, size);
  area.dirty = LARGER(area.dirty, size);
  return 0;
}

int os_title_initial(char **title) {
  return area.start != NULL ? reply_copy(area.start, title) : UV_ENOBUFS;
}
