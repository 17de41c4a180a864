/* Taking operations from their start to their completion. */
#include "operation.h"

/* An event handle with this bit set keeps a completion away from the handle's port. */
#define NOT_TO_PORT ((uintptr_t)1)

/* Programs call Winsock themselves once they have a loop. If it fails here, so does each socket. */
void io_open(struct loop *loop) {
  runtime_prepare();
  (void)winsock_start();
  loop->io.afd = NULL;
}

void io_close(struct loop *loop) {
  if (loop->io.afd)
    CloseHandle(loop->io.afd);
}

int io_reopen(struct loop *loop) {
  return poller_reopen(&loop->poller);
}

int io_block_signal(struct loop *loop, int signum) {
  (void)loop;
  (void)signum;
  return UV_ENOSYS;
}

enum route io_route(struct loop *loop, HANDLE handle, enum route *route) {
  if (*route == ROUTE_UNKNOWN)
    *route = poller_attach(&loop->poller, handle) == 0 ? ROUTE_PORT : ROUTE_EVENT;
  return *route;
}

static HANDLE event_of(const struct operation *operation) {
  return (HANDLE)((uintptr_t)operation->overlapped.hEvent & ~NOT_TO_PORT);
}

static void take_result(struct operation *operation) {
  operation->status = win_status_error((NTSTATUS)operation->overlapped.Internal);
  operation->size = operation->overlapped.InternalHigh;
}

static void report(struct operation *operation) {
  if (operation->wait)
    UnregisterWaitEx(operation->wait, NULL);
  if (event_of(operation))
    CloseHandle(event_of(operation));
  operation->pending = false;
  operation->complete(operation);
}

static void deliver(struct loop *loop, struct mail *mail) {
  (void)loop;
  report(CONTAINER_OF(mail, struct operation, mail));
}

unsigned io_deliver(struct loop *loop, const struct poller_event *events, unsigned count) {
  (void)loop;
  for (unsigned i = 0; i < count; i++) {
    take_result(events[i].operation);
    report(events[i].operation);
  }
  return count;
}

static void CALLBACK on_event(void *context, BOOLEAN timed_out) {
  (void)timed_out;
  struct operation *operation = context;
  if (!operation->status)
    take_result(operation);
  mail_send(operation->loop, &operation->mail);
}

OVERLAPPED overlapped_for_event(HANDLE event) {
  return (OVERLAPPED){.hEvent = (HANDLE)((uintptr_t)event | NOT_TO_PORT)};
}

/* Leaves `overlapped` alone, which the OS may be writing to. */
static void reset(struct loop *loop, struct operation *operation, operation_cb complete) {
  operation->mail.deliver = deliver;
  operation->complete = complete;
  operation->loop = loop;
  operation->wait = NULL;
  operation->status = 0;
  operation->pending = true;
}

static bool watch_event(struct operation *operation) {
  if (RegisterWaitForSingleObject(&operation->wait, event_of(operation), on_event, operation,
                                  INFINITE, WT_EXECUTEINWAITTHREAD | WT_EXECUTEONLYONCE))
    return true;
  operation->wait = NULL;
  return false;
}

/* The wait is set up first, because once the OS has the operation it is too late to fail. */
bool operation_begin(struct loop *loop, struct operation *operation, operation_cb complete,
                     enum route route) {
  reset(loop, operation, complete);
  operation->overlapped = (OVERLAPPED){0};
  if (route != ROUTE_EVENT)
    return true;
  HANDLE event = CreateEventW(NULL, TRUE, FALSE, NULL);
  operation->overlapped = overlapped_for_event(event);
  if (event && watch_event(operation))
    return true;
  operation_finish(operation, win_last_error(), 0);
  return false;
}

bool operation_adopt(struct loop *loop, struct operation *operation, operation_cb complete) {
  reset(loop, operation, complete);
  operation->pending = watch_event(operation);
  return operation->pending;
}

void operation_finish(struct operation *operation, int status, size_t size) {
  operation->status = status;
  operation->size = size;
  if (operation->wait) {
    operation->overlapped.Internal = 0;
    operation->overlapped.InternalHigh = size;
    SetEvent(event_of(operation));
  } else {
    mail_send(operation->loop, &operation->mail);
  }
}

/* ERROR_MORE_DATA is only a warning, so its completion is queued like a success. */
void operation_issued(struct operation *operation, bool succeeded) {
  if (!succeeded && GetLastError() != ERROR_IO_PENDING && GetLastError() != ERROR_MORE_DATA)
    operation_finish(operation, win_last_error(), 0);
}

void operation_cancel(struct operation *operation, HANDLE handle) {
  if (operation->pending)
    CancelIoEx(handle, &operation->overlapped);
}
