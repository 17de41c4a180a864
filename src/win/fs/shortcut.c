/* Windows cannot tell whether a file call will block: every request goes to the pool. */
#include "seam/fs_shortcut.h"

enum shortcut fs_shortcut_try(uv_fs_t *req) {
  (void)req;
  return SHORTCUT_NONE;
}

void fs_shortcut_enter(const uv_fs_t *req) {
  (void)req;
}

void fs_shortcut_leave(const uv_fs_t *req) {
  (void)req;
}

void fs_shortcut_watch(uv_fs_t *req, void (*perform)(uv_fs_t *req)) {
  perform(req);
}
