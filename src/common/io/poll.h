/* The state of poll handles. */
#ifndef XUV_IO_POLL_H
#define XUV_IO_POLL_H

#include "loop/handle.h"
#include "seam/readiness.h"

struct poll_handle {
  uv_handle_t handle;
  uv_poll_cb poll_cb;
  void *unused[2]; /* puts the descriptor where programs read it */
  struct readiness readiness;
};
OVERLAY(poll_handle, uv_poll_t)
SAME_FIELD(struct poll_handle, poll_cb, uv_poll_t, poll_cb);

#endif
