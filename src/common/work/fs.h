/* A file request: what it keeps between the call that makes it and its cleanup. */
#ifndef XUV_WORK_FS_H
#define XUV_WORK_FS_H

#include "base/base.h"

/* The private end of a uv_fs_t. Each operation uses the arguments that it has. */
struct fs_call {
  const char *new_path;
  uv_file file;
  union {
    int flags;
    uv_file source; /* of sendfile */
  };
  int mode;
  union {
    unsigned count; /* of `buffers` */
    unsigned taken; /* how many entries uv_fs_scandir_next() has given */
  };
  uv_buf_t *buffers;
  void *copy; /* the paths or the buffers, if they are on the heap */
  int system_error;
  uint16_t hints;  /* left by fs_shortcut_try() for fs_shortcut_watch() */
  uint16_t weight; /* its share of the loop's `inline_jobs`; 0 unless it was done inline */
  union {
    struct {
      int64_t offset;
      size_t length; /* for a read or a write, the bytes that are already done */
    } range;
    struct {
      double accessed, modified;
    } times;
    struct {
      uv_uid_t user;
      uv_gid_t group;
    } owner;
    struct {
      int (*cancel)(uv_fs_t *req); /* what uv_cancel() does, or NULL if this is a job */
      void *state;
    } custom;
  };
  union { /* room for the usual copy, so that most requests allocate nothing */
    uv_buf_t few_buffers[6];
    char short_path[13 * sizeof(void *)];
  };
};

#define FS_CALL_OFFSET offsetof(uv_fs_t, reserved_word)
_Static_assert(FS_CALL_OFFSET + sizeof(struct fs_call) <= sizeof(uv_fs_t), "fs_call is too big");
_Static_assert(FS_CALL_OFFSET + offsetof(struct fs_call, buffers) == offsetof(uv_fs_t, bufs),
               "bufs has moved");

static inline struct fs_call *fs_call_of(const uv_fs_t *req) {
  return (struct fs_call *)&req->reserved_word;
}

/* Whether this is a request in flight that `custom.cancel` cancels. */
static inline bool fs_cancels_itself(const uv_req_t *req) {
  const uv_fs_t *file_request = (const uv_fs_t *)req;
  return req->type == UV_FS && file_request->fs_type == UV_FS_CUSTOM &&
         fs_call_of(file_request)->custom.cancel;
}

/* Readies `req` to be given its arguments. Even after a failure it may be cleaned up. */
int fs_prepare(uv_loop_t *loop, uv_fs_t *req, uv_fs_type type, uv_fs_cb cb);

/* As fs_prepare(), with arguments that are copied if the request will outlast the call. */
int fs_prepare_path(uv_loop_t *loop, uv_fs_t *req, uv_fs_type type, const char *path, uv_fs_cb cb);
int fs_prepare_paths(uv_loop_t *loop, uv_fs_t *req, uv_fs_type type, const char *path,
                     const char *new_path, uv_fs_cb cb);
int fs_keep_buffers(uv_fs_t *req, const uv_buf_t *buffers, unsigned count);

/* Performs the request, or starts it if it has a callback. Gives what its uv_fs_* call returns. */
int fs_start(uv_fs_t *req);

/* File work of the library's own, done on the pool as a request of type UV_FS_CUSTOM. */
struct fs_task {
  uv_fs_t request;
  void (*run)(struct fs_task *task);
  void (*finish)(struct fs_task *task); /* on the loop, also if it was cancelled */
};

/* `run` and `finish` are set. Fails as job_submit() does. */
int fs_task_submit(uv_loop_t *loop, struct fs_task *task);

/* Does the operation, on any thread, and stores its results. */
void fs_perform(uv_fs_t *req);

/* For shortcuts. A read or write has moved `bytes`: leaves the rest, and says if there is any. */
bool fs_advance(uv_fs_t *req, size_t bytes);

/* For a request that a shortcut took: calls its callback, or hands it to the pool after all. */
void fs_complete(uv_fs_t *req, ssize_t result);
void fs_resume(uv_fs_t *req);

/* The operations on listings, and the freeing of their entries. */
ssize_t fs_listing_scan(uv_fs_t *req);
int fs_listing_open(uv_fs_t *req);
ssize_t fs_listing_read(uv_dir_t *dir);
int fs_listing_close(uv_fs_t *req);
void fs_listing_free_names(uv_dirent_t *entries, ssize_t count);
void fs_listing_free_scan(uv_fs_t *req);

#endif
