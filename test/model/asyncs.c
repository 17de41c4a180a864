/* Async handles: sends merge, and the next poll calls back for each. */
#include "model.h"

struct async {
  struct subject subject;
  bool pending;
  uint64_t sent_in; /* the iteration of the first send that is pending */
};

static void on_async(uv_async_t *handle) {
  struct async *async = (struct async *)handle;
  callback_begin(PHASE_POLL);
  note(&async->subject, "<- woken");
  REQUIRE(async->pending && !async->subject.closing);
  async->pending = false;
  callback_end(&async->subject);
}

static void open_async(struct subject *subject) {
  REQUIRE(uv_async_init(program.loop, &subject->as.async, on_async) == 0);
}

static void act(struct subject *subject) {
  struct async *async = (struct async *)subject;
  note(subject, "send");
  REQUIRE(uv_async_send(&subject->as.async) == 0);
  if (!async->pending)
    async->sent_in = program_iteration();
  async->pending = true;
}

static void verify(struct subject *subject) {
  REQUIRE(uv_is_active(&subject->as.handle));
}

static void after_run(struct subject *subject) {
  const struct async *async = (struct async *)subject;
  REQUIRE(!async->pending || async->sent_in == program_iteration());
}

static bool is_due(struct subject *subject, uint64_t time) {
  (void)time;
  return ((struct async *)subject)->pending;
}

const struct kind async_kind = {"async",          sizeof(struct async),   open_async,      act,
                                .verify = verify, .after_run = after_run, .is_due = is_due};
