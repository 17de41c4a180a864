/* The functions that only Julia's fork has, or that it declares otherwise. */
#include "base/base.h"

#undef uv_buf_init

UV_EXTERN uv_buf_t uv_buf_init(char *base, size_t len);
UV_EXTERN uv_loop_t *uv_req_get_loop(const uv_req_t *req);
UV_EXTERN int uv_fs_utime_ex(uv_loop_t *loop, uv_fs_t *req, const char *path, double btime,
                             double atime, double mtime, uv_fs_cb cb);
UV_EXTERN int uv_fs_futime_ex(uv_loop_t *loop, uv_fs_t *req, uv_file file, double btime,
                              double atime, double mtime, uv_fs_cb cb);

unsigned int uv_version(void) {
  return 2 << 16;
}

const char *uv_version_string(void) {
  return "2.0.0-dev";
}

uv_buf_t uv_buf_init(char *base, size_t len) {
  return (uv_buf_t){.base = base, .len = len};
}

uv_loop_t *uv_req_get_loop(const uv_req_t *req) {
  return req->loop;
}

/* Linux cannot set the time of a file's birth, and no other system is asked to. */
int uv_fs_utime_ex(uv_loop_t *loop, uv_fs_t *req, const char *path, double btime, double atime,
                   double mtime, uv_fs_cb cb) {
  (void)btime;
  return uv_fs_utime(loop, req, path, atime, mtime, cb);
}

int uv_fs_futime_ex(uv_loop_t *loop, uv_fs_t *req, uv_file file, double btime, double atime,
                    double mtime, uv_fs_cb cb) {
  (void)btime;
  return uv_fs_futime(loop, req, file, atime, mtime, cb);
}
