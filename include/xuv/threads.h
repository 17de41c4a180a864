/* Loops on several threads: keeping one alive from another, and moving a handle between them. */
#ifndef XUV_THREADS_H
#define XUV_THREADS_H

#include "../uv.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Keeps a loop alive, and so open, for posts and moves that are still to come. References are
 *  counted, and xuv_loop_drain() waits for them. Any thread may take one while it knows the loop to
 *  be open, as it does before the loop runs or while it holds another.
 *  @return 0, UV_EINVAL for NULL or a closed loop, or UV_EOVERFLOW past 2^31 - 1 references. */
UV_EXTERN int xuv_loop_ref(uv_loop_t *loop);

/** Gives up a reference, from any thread or signal handler. The last one reaches the loop as a post
 *  does, so the loop must run once more before it can be closed.
 *  @return 0, or UV_EINVAL if there is none. */
UV_EXTERN int xuv_loop_unref(uv_loop_t *loop);

typedef struct xuv_move_s xuv_move_t;

/** Runs on the thread of the new loop, which the handle now belongs to. `status` is 0, except that
 *  on Windows a shortage can cost a UDP handle its socket. It must still be closed. */
typedef void (*xuv_move_cb)(xuv_move_t *move, int status);

/** Owned by the caller, and must stay in place until its callback. It needs no initialisation. */
struct xuv_move_s {
  void *data;          /**< The user's; xuv never touches it. */
  uv_handle_t *handle; /**< Read-only. */
  void *reserved[10];
};

/** Moves a connected TCP stream or pipe, or a UDP handle with a socket, to `loop`, which must be
 *  open and may be running on another thread. Call it on the handle's thread, even from one of the
 *  handle's callbacks; the handle leaves when its loop next runs. It is the same struct that
 *  arrives, with its options, its timeouts and all that has not been read.
 *
 *  Reading stops, and the handle leaves its scope. Until `cb` it counts as closing and no thread
 *  may use it. The move keeps both loops alive for as long as it needs them.
 *  @return 0, or an error that changes nothing: UV_EBUSY with a request, pump or filter on it, or
 *          while it receives with UV_UDP_RECVMMSG; UV_ENOTCONN if it is a listener or has nothing
 *          open; UV_ENOTSUP for other kinds of handle, or a simulated loop; UV_EINVAL if it is
 *          closing, or for NULL. */
UV_EXTERN int xuv_move(xuv_move_t *move, uv_handle_t *handle, uv_loop_t *loop, xuv_move_cb cb);

#ifdef __cplusplus
}
#endif

#endif
