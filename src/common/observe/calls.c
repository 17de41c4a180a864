/* The callbacks that are running: timing them, and knowing what each is about. They nest, since
 * xuv's extensions have callbacks of their own from which they call the user's. */
#include "loop/handle.h"
#include "observe/observer.h"

static struct frame *innermost(struct observer *observer) {
  unsigned count = SMALLER(observer->calls, MOST_FRAMES);
  return count > 0 ? &observer->frames[count - 1] : NULL;
}

static bool wants_details(const struct observer *observer) {
  return observer->options.slow > 0 || observer->on_frame;
}

/* It takes system calls, so it is put off until it is needed or the handle is about to close. */
static void describe_frame(struct frame *frame) {
  const uv_handle_t *handle = frame->handle;
  if (!handle || frame->is_described)
    return;
  frame->is_described = true;
  frame->about.type = uv_handle_type_name(handle->type);
  if (handle_is_closing(handle))
    return;
  if (handle->type == UV_PROCESS || handle->type == UV_SIGNAL ||
      (handle_is_active(handle) && (handle->type == UV_FS_EVENT || handle->type == UV_FS_POLL)))
    describe_handle(handle, &frame->about);
  else
    describe_object(handle, &frame->about);
}

static void publish(struct loop *loop, struct observer *observer) {
  if (!observer->on_frame)
    return;
  if (innermost(observer))
    describe_frame(innermost(observer));
  observer->on_frame(loop, innermost(observer));
}

/* The callback may free the request, so what is needed of it is taken now. */
static void note_request(struct frame *frame, const uv_req_t *request) {
  const void *any = request;
  switch (request->type) {
  case UV_WRITE: frame->handle = (uv_handle_t *)((const uv_write_t *)any)->handle; break;
  case UV_SHUTDOWN: frame->handle = (uv_handle_t *)((const uv_shutdown_t *)any)->handle; break;
  case UV_UDP_SEND: frame->handle = (uv_handle_t *)((const uv_udp_send_t *)any)->handle; break;
  case UV_FS:
    describe_request(loop_of(((const uv_fs_t *)any)->loop), request, &frame->about);
    break;
  default: frame->about.type = uv_req_type_name(request->type); break;
  }
}

static void clear(struct frame *frame) {
  frame->handle = NULL;
  frame->is_described = false;
  frame->about.type = NULL;
  frame->about.detail[0] = '\0';
}

void observer_connect_ending(struct loop *loop, const uv_connect_t *request) {
  struct observer *observer = loop->observer;
  if (!wants_details(observer) || observer->calls >= MOST_FRAMES)
    return;
  struct frame *frame = &observer->frames[observer->calls];
  clear(frame);
  describe_request(loop, (const uv_req_t *)request, &frame->about);
  frame->about.type = uv_handle_type_name(request->handle->type);
  frame->handle = (const uv_handle_t *)request->handle;
  frame->is_described = true;
  observer->ending_connect = request;
}

static void note_subject(struct observer *observer, struct frame *frame, const struct call *call) {
  if (!observer->ending_connect || observer->ending_connect != call->subject)
    clear(frame);
  observer->ending_connect = NULL;
  if (frame->is_described || !wants_details(observer))
    return;
  if (call->subject_kind == SUBJECT_HANDLE)
    frame->handle = call->subject;
  else if (call->subject_kind == SUBJECT_REQUEST)
    note_request(frame, call->subject);
  if (frame->handle && handle_is_closing(frame->handle))
    describe_frame(frame);
}

void observer_enter(struct loop *loop, struct call *call) {
  struct observer *observer = loop->observer;
  struct frame *outer = innermost(observer);
  if (!call->is_inline) {
    observer_trace_phase(observer);
    observer->callbacks++;
    /* A user's function comes to another callback only through uv_run(). */
    if (outer && outer->depth == loop->depth)
      outer->is_own = true;
  }
  call->started = uv_hrtime();
  call->level = observer->calls++;
  if (call->level >= MOST_FRAMES)
    return;
  struct frame *frame = &observer->frames[call->level];
  frame->call = *call;
  frame->stack_address = (uintptr_t)call;
  frame->depth = loop->depth;
  frame->noticed = 0;
  frame->is_own = false;
  note_subject(observer, frame, call);
  publish(loop, observer);
}

/* Gives how much of the call's time has been in a notice. Outer calls do not count that part. */
static uint64_t notice_if_slow(struct loop *loop, struct frame *frame, uint64_t duration) {
  uint64_t threshold = loop->observer->options.slow;
  if (threshold == 0 || frame->is_own || duration - frame->noticed <= threshold)
    return frame->noticed;
  describe_frame(frame);
  notice_slow_call(loop, frame, duration);
  return uv_hrtime() - frame->call.started;
}

void observer_leave(struct loop *loop, const struct call *call) {
  struct observer *observer = loop->observer;
  uint64_t now = uv_hrtime();
  if (observer->span.name && !call->is_inline)
    trace_record(
        &(struct trace_event){.within = &observer->span,
                              .category = "callback",
                              .name = call->kind,
                              .function = name_cache_find(&observer->names, call->function),
                              .began = call->started,
                              .ended = now});
  if (call->level >= observer->calls)
    return; /* observing has stopped and begun again */
  observer->calls = call->level;
  if (call->level >= MOST_FRAMES)
    return;
  publish(loop, observer);
  uint64_t noticed = notice_if_slow(loop, &observer->frames[call->level], now - call->started);
  if (call->level > 0)
    observer->frames[call->level - 1].noticed += noticed;
}

void observer_own_call(struct loop *loop) {
  struct observer *observer = loop->observer;
  if (observer->calls == 0 || observer->calls > MOST_FRAMES)
    return;
  innermost(observer)->is_own = true;
  publish(loop, observer);
}

void observer_close(struct loop *loop, const uv_handle_t *handle) {
  struct observer *observer = loop->observer;
  if (handle_is_closing(handle))
    notice_double_close(loop, handle);
  for (unsigned level = 0; level < SMALLER(observer->calls, MOST_FRAMES); level++)
    if (observer->frames[level].handle == handle)
      describe_frame(&observer->frames[level]);
}

void observer_forget_calls(struct loop *loop) {
  loop->observer->calls = 0;
  publish(loop, loop->observer);
}
