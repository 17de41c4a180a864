/* Taking the OS's streams and UDP sockets from one loop to another. What has not been read stays in
 * the OS object or the handle, and goes along. */
#ifndef XUV_SEAM_HAND_OVER_H
#define XUV_SEAM_HAND_OVER_H

#include "base/base.h"

/* These stop all that the handle's loop does for it, and report nothing more. It has no requests.
 * While operations are outstanding they hold the handle, as closing does. A stream that cannot
 * leave yet gives UV_EBUSY, and is unchanged. */
int hand_over_stream_leave(uv_stream_t *stream);
void hand_over_udp_leave(uv_udp_t *udp);

/* The stream belongs to another loop now, and this is that loop's thread. */
void hand_over_stream_arrive(uv_stream_t *stream);

#endif
