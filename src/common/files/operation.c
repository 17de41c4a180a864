/* The life of a file request whose work is done by a task. */
#include "files/operation.h"

#include "base/memory.h"
#include "loop/request.h"

int file_operation_return(uv_fs_t *req, int result) {
  req->result = result;
  fs_call_of(req)->system_error = os_fs_system_error(result);
  return result;
}

int file_operation_start(struct file_operation *operation, uv_fs_t *req,
                         int (*cancel)(uv_fs_t *req)) {
  operation->req = req;
  file_operation_set_result(operation, UV_ECANCELED); /* until the task has run */
  int error = fs_task_submit(req->loop, &operation->task);
  if (error) {
    memory_free(operation);
    uv_fs_req_cleanup(req);
    return error;
  }
  fs_call_of(req)->custom.cancel = cancel;
  fs_call_of(req)->custom.state = operation;
  request_start(loop_of(req->loop), req, UV_FS);
  return 0;
}

void file_operation_set_result(struct file_operation *operation, int result) {
  operation->result = result;
  operation->system_error = os_fs_system_error(result);
}

void file_operation_finish(struct file_operation *operation) {
  uv_fs_t *req = operation->req;
  req->result = operation->result;
  fs_call_of(req)->system_error = operation->system_error;
  fs_call_of(req)->custom.cancel = NULL;
  memory_free(operation);
  request_finish(loop_of(req->loop), req);
  DISPATCH(loop_of(req->loop), "fs", req->cb, req);
}
