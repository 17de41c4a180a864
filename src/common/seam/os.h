/* The small services of the operating system that any part of the library may use.
 * The clock is one too, but it is public: uv_hrtime. All are safe to call from any thread. */
#ifndef XUV_SEAM_OS_H
#define XUV_SEAM_OS_H

#include <stdbool.h>

/* The value of the environment variable `name`, one of XUV_*. NULL if it is unset, or if the
 * program has more privilege than whoever chose its environment, as a set-uid program does.
 * The text is not the caller's: read it before the environment changes. */
const char *os_setting(const char *name);

/* Whether this process has Python in it, and so may have uvloop, which needs some things to be
 * just as in libuv. */
bool os_hosts_python(void);

/* Offers the processor to another runnable thread, if there is one. */
void os_yield(void);

/* Finds the number that scopes an IPv6 address to the interface `name`, or 0 if there is none such.
 * On Windows, where zones are written as numbers, `name` may be that number.
 * Returns 0, or the shortage that kept it from looking. */
int os_interface_index(const char *name, unsigned *index);

#endif
