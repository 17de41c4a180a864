/* The handles that a child starts with. */
#ifndef XUV_WIN_PROC_INHERITANCE_H
#define XUV_WIN_PROC_INHERITANCE_H

#include "base/base.h"
#include "win.h"

#define STANDARD_SLOTS 3

struct inheritance {
  BYTE *table; /* the descriptors, as the C runtime takes them from STARTUPINFOW.lpReserved2 */
  int slot_count;
  HANDLE *handles; /* each in the table once; inheritable, and ours to close */
  size_t handle_count;
  bool has_console; /* among the handles */
};

/* Also opens the pipes of `options`. A child `on_terminal` finds its standard slots by itself.
 * `inheritance` starts zeroed, and needs inheritance_free() even after an error. */
int inheritance_prepare(struct inheritance *inheritance, const uv_process_options_t *options,
                        bool on_terminal);

void inheritance_describe(const struct inheritance *inheritance, STARTUPINFOW *startup);
void inheritance_free(struct inheritance *inheritance);

#endif
