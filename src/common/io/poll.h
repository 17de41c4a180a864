/* The state of poll handles. */
#ifndef XUV_IO_POLL_H
#define XUV_IO_POLL_H

#include "loop/handle.h"
#include "seam/readiness.h"

struct poll_handle {
  uv_handle_t handle;
  uv_poll_cb poll_cb;
  struct transport transport;
};
OVERLAY(poll_handle, uv_poll_t)
SAME_FIELD(struct poll_handle, poll_cb, uv_poll_t, poll_cb);

#endif
