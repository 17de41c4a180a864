/* Cancelling any request. It stands apart, so that using a pool does not link the streams. */
#include "io/write.h"
#include "work/fs.h"
#include "work/pool.h"

int uv_cancel(uv_req_t *req) {
  if (req->type == UV_WRITE)
    return write_cancel((uv_write_t *)req);
  if (fs_cancels_itself(req))
    return fs_call_of((uv_fs_t *)req)->custom.cancel((uv_fs_t *)req);
  return job_cancel(req);
}
