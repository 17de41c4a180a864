/* One build of the kqueue emulation behaves as macOS or as FreeBSD, by TEST_MANNER=macos|freebsd.
 */
#ifndef EMULATION_MANNER_H
#define EMULATION_MANNER_H

#include <dlfcn.h>

#include "../kernel.h"

/* True unless the process began with TEST_MANNER=freebsd. */
bool manner_is_macos(void);

/* Whether `fd` was opened by a path, as a pipe or a socket is not. */
bool has_vnode(int fd);

/* With the lock: the exit of `pid` has been announced, and waitid() is not to know of it yet. */
void processes_delay_zombie(pid_t pid);

/* With the lock: the program asks for events, so its burst of datagrams is over. */
void sockets_drain_output(void);

/* Whether `pid` has led the session of a terminal whose output its exit would wait for. */
bool terminals_hold_exit(pid_t pid);

/* The C library's own version of a function that is replaced here. */
#define REAL(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

#endif
