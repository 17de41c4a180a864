/* Readiness: telling UDP and poll handles when their socket can be read or written. It is
 * level-triggered. Events are those of `enum uv_poll_event`, and READINESS_ERROR.
 *
 * platform.h defines `struct readiness`, which both kinds of handle embed. */
#ifndef XUV_SEAM_READINESS_H
#define XUV_SEAM_READINESS_H

#include "platform.h"
#include "seam/socket.h"

/* An error is waiting on the socket. Reported whenever anything is wanted. */
#define READINESS_ERROR 0x10

/* The socket, or UV_EBADF while there is none. */
int readiness_fd(const struct readiness *readiness, uv_os_fd_t *fd);

/* Starts without a socket. */
void readiness_udp_init(uv_udp_t *udp);

/* On failure the socket is still the caller's. */
int readiness_udp_open(uv_udp_t *udp, uv_os_sock_t socket, enum socket_origin origin);

/* Replaces the events wanted. It cannot fail: trouble is retried, or reported as readiness. */
void readiness_udp_watch(uv_udp_t *udp, unsigned events);

/* Closes the socket and reports nothing more. May hold the handle, as closing a stream does. */
void readiness_udp_close(uv_udp_t *udp);

/* Checks that `socket` can be watched, and makes it non-blocking. `poll` has only its loop set. */
int readiness_poll_open(uv_poll_t *poll, uv_os_sock_t socket);

/* Replaces the events wanted. After 0 the user may close the socket at once. */
int readiness_poll_watch(uv_poll_t *poll, unsigned events);

/* Leaves the socket open. May hold the handle, as closing a stream does. */
void readiness_poll_close(uv_poll_t *poll);

/* What the common code supplies, to be called from the loop's I/O phase. A hang-up is reported as
 * whichever of reading and writing is wanted. */

void udp_on_ready(uv_udp_t *handle, unsigned events);
void poll_on_ready(uv_poll_t *handle, unsigned events);

#endif
