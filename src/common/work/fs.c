/* Starts a file request: on the spot, through a shortcut, or on the pool. */
#include "work/fs.h"

#include "seam/fs_shortcut.h"

int fs_submit(uv_fs_t *req);

int fs_start(uv_fs_t *req) {
  if (req->cb)
    return fs_submit(req);
  fs_shortcut_watch(req, fs_perform);
  return (int)req->result;
}
