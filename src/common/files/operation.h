/* A user's file request whose work is done by a task of the library's own. */
#ifndef XUV_FILES_OPERATION_H
#define XUV_FILES_OPERATION_H

#include "seam/fs_tools.h"
#include "work/fs.h"

/* It begins a block from memory_allocate(). */
struct file_operation {
  struct fs_task task;
  uv_fs_t *req;
  int result;
  int system_error;
};

/* For a request without a callback: stores the result, and gives it. */
int file_operation_return(uv_fs_t *req, int result);

/* Starts `req` and submits the task, whose `run` and `finish` are set. uv_cancel() calls `cancel`.
 * After an error the block has been freed, and the request cleaned up. */
int file_operation_start(struct file_operation *operation, uv_fs_t *req,
                         int (*cancel)(uv_fs_t *req));

/* On the thread that got the result. */
void file_operation_set_result(struct file_operation *operation, int result);

/* Frees the block, and calls the user. */
void file_operation_finish(struct file_operation *operation);

#endif
