/* Writes a jump to xuv over the start of each entry point. One that is too short for a far jump
 * gets a near jump to a far one, which lies in the body of a long function: none runs again. */
#include "embedded.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The pages become this process's own copies, and are never writable and executable at once. Other
 * code shares them, so nothing is called in between that the program might have replaced. TSan's
 * own record of code is read-only. */
__attribute__((no_sanitize("thread"))) static void write_jump(unsigned char *place,
                                                              struct jump jump) {
  size_t offset = (uintptr_t)place % (size_t)sysconf(_SC_PAGESIZE);
  if (mprotect(place - offset, offset + jump.size, PROT_READ | PROT_WRITE) != 0)
    refuse("the system does not let its code be changed: %s", strerror(errno));
  for (size_t i = 0; i < jump.size; i++)
    ((volatile unsigned char *)place)[i] = jump.bytes[i];
  if (mprotect(place - offset, offset + jump.size, PROT_READ | PROT_EXEC) != 0)
    refuse("the system does not let changed code run: %s", strerror(errno));
  __builtin___clear_cache((char *)place, (char *)place + jump.size);
}

/* Hands out room for far jumps. The first in each function is that function's own. */
struct spare_room {
  const struct entry *host, *end;
  size_t taken; /* from `host` */
};

static unsigned char *take_room(struct spare_room *room, size_t size) {
  for (; room->host < room->end; room->host++, room->taken = 0) {
    if ((room->taken + 2) * size <= room->host->function.size)
      return room->host->function.code + ++room->taken * size;
  }
  return NULL;
}

void redirect_all(const struct entries *entries) {
  struct spare_room room = {entries->list, entries->list + entries->count, 0};
  for (const struct entry *entry = entries->list; entry < room.end; entry++) {
    const struct function *function = &entry->function;
    struct jump jump = jump_far(entry->counterpart);
    if (function->size < jump.size) {
      unsigned char *step = take_room(&room, jump.size);
      struct jump far = jump;
      jump = step != NULL ? jump_near(function->code, step) : (struct jump){.size = 0};
      if (jump.size == 0 || jump.size > jump_room(function))
        refuse("its %s() is too short to hold a jump", function->name);
      write_jump(step, far);
    }
    write_jump(function->code, jump);
  }
}
