/* Threads for blocking calls on pipes. */
#include "pipe/helper.h"

#include "base/memory.h"
#include "seam/thread.h"

enum {
  STACK_SIZE = 256 * 1024,
  YIELD_NS = 2000000,
};

struct helper {
  uv_thread_t thread;
  HANDLE wake;
  HANDLE idle;
  helper_call call; /* NULL to end the thread */
  struct operation *operation;
};

static void serve(void *argument) {
  struct helper *helper = argument;
  while (WaitForSingleObject(helper->wake, INFINITE) == WAIT_OBJECT_0 && helper->call) {
    struct operation *operation = helper->operation;
    DWORD size = 0;
    int status = helper->call(operation, &size) ? 0 : win_last_error();
    SetEvent(helper->idle);
    operation_finish(operation, status, size);
  }
}

static void discard(struct helper *helper) {
  if (helper->wake)
    CloseHandle(helper->wake);
  if (helper->idle)
    CloseHandle(helper->idle);
  memory_free(helper);
}

static int start(struct helper **started) {
  struct helper *helper = memory_allocate_zeroed(1, sizeof *helper);
  if (!helper)
    return UV_ENOMEM;
  helper->wake = CreateEventW(NULL, FALSE, FALSE, NULL);
  helper->idle = CreateEventW(NULL, TRUE, TRUE, NULL);
  if (!helper->wake || !helper->idle || thread_start(&helper->thread, STACK_SIZE, serve, helper)) {
    discard(helper);
    return UV_ENOMEM;
  }
  *started = helper;
  return 0;
}

void helper_run(struct helper **helper, struct operation *operation, helper_call call) {
  int error = *helper ? 0 : start(helper);
  if (error) {
    operation_finish(operation, error, 0);
    return;
  }
  (*helper)->call = call;
  (*helper)->operation = operation;
  ResetEvent((*helper)->idle);
  SetEvent((*helper)->wake);
}

/* A cancellation that comes before the call has begun is lost, so it is repeated. The shortest
 * timed wait lasts a whole clock tick, about 16 ms, so at first the processor is only yielded. */
void helper_interrupt(struct helper *helper) {
  if (!helper)
    return;
  uint64_t yield_until = uv_hrtime() + YIELD_NS;
  for (DWORD ms = 0; WaitForSingleObject(helper->idle, ms) == WAIT_TIMEOUT;) {
    ms = CancelSynchronousIo(helper->thread) || uv_hrtime() > yield_until ? 1 : 0;
    if (ms == 0)
      SwitchToThread();
  }
}

void helper_stop(struct helper **helper) {
  if (!*helper)
    return;
  helper_interrupt(*helper);
  (*helper)->call = NULL;
  SetEvent((*helper)->wake);
  uv_thread_join(&(*helper)->thread);
  discard(*helper);
  *helper = NULL;
}
