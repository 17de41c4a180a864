/* For systems that cannot tell whether a file call, sendfile() included, will wait for the disk:
 * every request goes to the pool. They have no statx() either. */
#include "seam/fs_shortcut.h"
#include "fs/file.h"
#include "net/net.h"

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

ssize_t zero_copy_send(int fd, bool hides_sigpipe, int file, int64_t offset, size_t size) {
  (void)fd;
  (void)hides_sigpipe;
  (void)file;
  (void)offset;
  (void)size;
  return UV_ENOTSUP;
}

int file_status_extended(int fd, const char *path, enum links links, uv_stat_t *status) {
  (void)fd, (void)path, (void)links, (void)status;
  return UV_ENOSYS;
}
