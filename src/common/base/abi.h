/* The steps that serve fields which libuv's structs lack, and which are therefore empty. The build
 * for Julia finds src/julia/base/abi.h in place of this file. */
#ifndef XUV_BASE_ABI_H
#define XUV_BASE_ABI_H

#define ABI_REQUEST_STARTED(request, public_loop) ((void)0)

/* Comes before the exit callback. */
#define ABI_PROCESS_ENDED(process) ((void)0)

/* Gives what `launch`, an expression that starts the child, gives; or an error in its place. */
#define ABI_LAUNCH(options, launch) (launch)

/* The first is false if there was no memory. */
#define ABI_USER_FILL(user, passwd_entry) true
#define ABI_USER_FREE(user) ((void)0)

#define ABI_INTERFACE_FILL(item, ifaddrs_entry) ((void)0)

#endif
