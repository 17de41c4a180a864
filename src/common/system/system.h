/* What the OS folders use to hand over system information. */
#ifndef XUV_SYSTEM_H
#define XUV_SYSTEM_H

#include "base/memory.h"
#include "base/text.h"
#include "seam/system.h"

/* Allocates `*copy`. Returns 0 or UV_ENOMEM. */
int reply_copy(const char *text, char **copy);

/* Whether a user's buffer has room for a reply, if only an empty one. */
static inline bool reply_is_possible(const char *buffer, const size_t *size) {
  return buffer != NULL && size != NULL && *size > 0;
}

/* An array on its way to the user. The functions that add to one copy their arguments, and return
 * 0 or UV_ENOMEM. */
struct inventory {
  void *items;
  int count;
  int capacity;
};

/* Leaves `entry` out unless it is "NAME=value", with at least `shortest_name` bytes of name. */
int inventory_add_variable(struct inventory *variables, const char *entry, size_t shortest_name);

/* An empty `model` and 0 `megahertz` are unknown ones. */
int inventory_add_cpu(struct inventory *cpus, const char *model, int megahertz,
                      const struct uv_cpu_times_s *ticks, uint64_t ticks_per_second);

/* All but the name is taken from `address`. */
int inventory_add_address(struct inventory *addresses, const char *name,
                          const uv_interface_address_t *address);

/* Frees the remembered process title, for uv_library_shutdown. */
void title_release(void);

#endif
