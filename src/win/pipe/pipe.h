/* What starting a process needs of pipes. */
#ifndef XUV_WIN_PIPE_PIPE_H
#define XUV_WIN_PIPE_PIPE_H

#include "win.h"

/* Connects `pipe`, which is not open yet (or UV_EBUSY), to a new pipe for a child's stdio. `flags`
 * are the container's, and so say what the child may do. `*child_end` is inheritable and the
 * caller's to close. */
int winpipe_open_for_child(uv_pipe_t *pipe, unsigned flags, HANDLE *child_end);

/* Tells a pipe from winpipe_open_for_child() which process is at the other end, so that sockets
 * can be shared with it. It does no harm to a pipe that is not for IPC. */
void winpipe_set_peer(uv_pipe_t *pipe, DWORD process_id);

#endif
