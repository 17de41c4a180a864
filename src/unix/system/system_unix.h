/* What the Unix systems share, and where they differ, in giving system information. */
#ifndef XUV_SYSTEM_UNIX_H
#define XUV_SYSTEM_UNIX_H

#include "system/system.h"

#include <sys/resource.h>

uint64_t bytes_in_pages(uint64_t pages);

/* The process's `environ`, which may be NULL. */
char **environment_entries(void);

/* Allocates the path that a symbolic link holds. Returns 0 or UV_E*. */
int link_target_copy(const char *link, char **target);

/* The lowest of the process's own limits on its memory, or 0 if it has none. */
uint64_t rlimit_memory(void);

/* Puts `title` in the memory of the program's arguments, for the systems that show that memory.
 * UV_ENOBUFS if it does not fit, or before uv_setup_args. */
int title_area_write(const char *title);

/* Whether uv_setup_args has been called. */
bool title_area_is_claimed(void);

/* Each system supplies this. As getrusage, with ru_maxrss in KiB. Returns 0 or UV_E*. */
int usage_read(enum usage_scope scope, struct rusage *usage);

#endif
