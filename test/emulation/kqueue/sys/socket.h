/* What FreeBSD adds to the socket options. To the library, 0 stands for its absence. */
#ifndef EMULATION_SYS_SOCKET_H
#define EMULATION_SYS_SOCKET_H

#pragma GCC system_header
#include_next <sys/socket.h>

_Bool manner_is_macos(void);
#define SO_REUSEPORT_LB (manner_is_macos() ? 0 : SO_REUSEPORT)

#endif
