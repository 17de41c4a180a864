/* Notices: slow callbacks, trouble, and the misuses that checked mode catches. */
#include <stdarg.h>

#include "loop/request.h"
#include "observe/observer.h"

#define TROUBLE_INTERVAL NS_PER_SECOND

void notice_send(struct loop *loop, xuv_notice_cb callback, xuv_notice_t notice, const char *format,
                 ...) {
  char text[DETAIL_SIZE + 4 * NAME_SIZE];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  describe_make_printable(text);
  notice.text = text;
  if (callback)
    callback(loop->public, &notice);
  else
    (void)fprintf(stderr, "xuv[%d]: %s\n", (int)uv_os_getpid(), text);
}

static xuv_notice_cb callback_of(const struct loop *loop) {
  return loop->observer->options.notice_cb;
}

void notice_slow_call(struct loop *loop, const struct frame *frame, uint64_t duration) {
  const struct description *about = &frame->about;
  bool has_detail = about->detail[0];
  notice_send(
      loop, callback_of(loop), (xuv_notice_t){.type = XUV_NOTICE_SLOW, .duration = duration},
      "slow %s callback: %.3f ms in %s%s%s%s%s", frame->call.kind, (double)duration / NS_PER_MS,
      name_cache_find(&loop->observer->names, frame->call.function), has_detail ? "; " : "",
      has_detail ? about->type : "", has_detail ? " " : "", about->detail);
}

/* Trouble tends to repeat for as long as its cause lasts. */
static bool is_new(struct observer *observer, const char *what) {
  uint64_t now = uv_hrtime();
  struct trouble *oldest = observer->troubles;
  for (size_t i = 0; i < COUNT_OF(observer->troubles); i++) {
    struct trouble *known = &observer->troubles[i];
    if (known->what == what && now - known->noticed_at < TROUBLE_INTERVAL)
      return false;
    if (known->noticed_at < oldest->noticed_at)
      oldest = known;
  }
  *oldest = (struct trouble){what, now};
  return true;
}

void observer_trouble(struct loop *loop, const uv_handle_t *handle, const char *what, int error) {
  if (!is_new(loop->observer, what))
    return;
  xuv_notice_t notice = {.type = XUV_NOTICE_TROUBLE, .handle = handle, .error = error};
  char reason[NAME_SIZE];
  uv_strerror_r(error, reason, sizeof reason);
  if (handle && uv_is_active(handle)) {
    struct description about;
    describe_handle(handle, &about);
    notice_send(loop, callback_of(loop), notice, "%s: %s: %s %s", what, reason, about.type,
                about.detail);
  } else {
    notice_send(loop, callback_of(loop), notice, "%s: %s", what, reason);
  }
}

static bool is_checked(const struct loop *loop) {
  return loop->observer->options.flags & XUV_OBSERVE_CHECKED;
}

/* A loop that is not running may be handed from one thread to another. */
static bool is_wrong_thread(struct observer *observer) {
  if (!atomic_load(&observer->is_running))
    return false;
  uv_thread_t self = uv_thread_self();
  uv_thread_t runner = atomic_load(&observer->runner);
  return !uv_thread_equal(&runner, &self);
}

void observer_check_thread(struct loop *loop, const uv_handle_t *handle, const char *action) {
  if (is_checked(loop) && is_wrong_thread(loop->observer))
    notice_send(loop, callback_of(loop),
                (xuv_notice_t){.type = XUV_NOTICE_MISUSE, .handle = handle},
                "the wrong thread tried to %s: another is running the loop", action);
}

void notice_double_close(struct loop *loop, const uv_handle_t *handle) {
  if (is_checked(loop))
    notice_send(
        loop, callback_of(loop), (xuv_notice_t){.type = XUV_NOTICE_MISUSE, .handle = handle},
        "double close of %s handle %p", uv_handle_type_name(handle->type), (const void *)handle);
}

/* A new request is uninitialised memory, so only the loop's own list can tell. */
static bool is_in_flight(const struct loop *loop, const uv_req_t *request) {
  LIST_EACH(node, &loop->requests)
    if (node == &request_of(request)->link)
      return true;
  return false;
}

int observer_check_request(struct loop *loop, const uv_req_t *request) {
  if (!is_checked(loop))
    return 0;
  if (is_wrong_thread(loop->observer)) {
    observer_check_thread(loop, NULL, "make a request");
    return 0;
  }
  if (!is_in_flight(loop, request))
    return 0;
  struct description about;
  describe_request(loop, request, &about);
  notice_send(loop, callback_of(loop), (xuv_notice_t){.type = XUV_NOTICE_MISUSE},
              "%s request %p reused in flight%s%s", about.type, (const void *)request,
              about.detail[0] ? ": " : "", about.detail);
  return UV_EBUSY;
}
