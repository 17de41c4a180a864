/* Signal handles. Each counts its own arrivals and mails itself to its loop, so there is no queue
 * to fill up, and a flood of one signal cannot hide another. */
#include "proc/signal.h"
#include "seam/os.h"
#include "seam/signals.h"

/* The most callbacks that one handle gets in an iteration. */
#define ARRIVAL_BATCH 256

enum {
  SIGNAL_SPENT = 0x200, /* a one-shot handle's callback is running */
  COUNTED_SHIFT = 16,   /* these flags hold the signal whose arrivals were counted */
  COUNTED_MASK = 0xff << COUNTED_SHIFT,
};

/* The parts of `arrivals`. */
enum {
  MAIL_QUEUED = 1,
  ONE_ARRIVAL = 2
};

struct signal {
  uv_handle_t handle;
  uv_signal_cb signal_cb;
  int signum;
  atomic_uint arrivals;
  struct mail mail;
  _Atomic(struct signal *) next;
  struct signal *previous;
  bool one_shot; /* not a flag, since other threads read it */
};
OVERLAY(signal, uv_signal_t)
SAME_FIELD(struct signal, signum, uv_signal_t, signum);

/* The handles of one signal, in all loops. It changes under the lock; signal handlers, which can
 * take no lock, only walk it forwards. */
struct handle_list {
  _Atomic(struct signal *) first;
  struct signal *last;
  atomic_uint walkers;
  unsigned lasting; /* handles that are not one-shot */
};

static struct handle_list handle_lists[LAST_SIGNAL + 1];
static atomic_bool locked;

void signals_lock(void) {
  while (atomic_exchange(&locked, true))
    os_yield();
}

void signals_unlock(void) {
  atomic_store(&locked, false);
}

static void forget_arrivals(struct signal *self) {
  atomic_fetch_and(&self->arrivals, MAIL_QUEUED);
}

void signals_unlock_in_child(void) {
  for (struct handle_list *handles = handle_lists; handles <= &handle_lists[LAST_SIGNAL];
       handles++) {
    atomic_store(&handles->walkers, 0);
    for (struct signal *each = handles->first; each; each = each->next)
      forget_arrivals(each);
  }
  signals_unlock();
}

bool signal_announce(int signum) {
  struct handle_list *handles = &handle_lists[signum];
  atomic_fetch_add(&handles->walkers, 1);
  struct signal *first = handles->first;
  for (struct signal *each = first; each; each = each->next) {
    atomic_fetch_add(&each->arrivals, ONE_ARRIVAL);
    if (!(atomic_fetch_or(&each->arrivals, MAIL_QUEUED) & MAIL_QUEUED))
      mail_send(handle_loop(each), &each->mail);
  }
  atomic_fetch_sub(&handles->walkers, 1);
  return first != NULL;
}

static enum signal_action wanted_action(const struct handle_list *handles) {
  if (handles->lasting)
    return SIGNAL_CATCH;
  return handles->last ? SIGNAL_CATCH_ONCE : SIGNAL_RESTORE;
}

/* The order in which libuv is seen to call them: lasting handles first, then by address. */
static bool comes_before(const struct signal *self, const struct signal *other) {
  return self->one_shot != other->one_shot ? other->one_shot : (uintptr_t)self < (uintptr_t)other;
}

static void handles_add(struct handle_list *handles, struct signal *self) {
  struct signal *next = NULL;
  struct signal *previous = handles->last;
  for (; previous && comes_before(self, previous); previous = previous->previous)
    next = previous;
  self->next = next;
  self->previous = previous;
  atomic_store(previous ? &previous->next : &handles->first, self);
  *(next ? &next->previous : &handles->last) = self;
  handles->lasting += !self->one_shot;
}

static void handles_remove(struct handle_list *handles, struct signal *self) {
  struct signal *next = self->next;
  atomic_store(self->previous ? &self->previous->next : &handles->first, next);
  *(next ? &next->previous : &handles->last) = self->previous;
  handles->lasting -= !self->one_shot;
  /* A handler on another thread may still be looking at the handle. */
  while (atomic_load(&handles->walkers))
    os_yield();
}

static int join(struct signal *self, int signum) {
  struct handle_list *handles = &handle_lists[signum];
  signals_lock();
  bool caught_already = handles->lasting;
  handles_add(handles, self);
  int error = caught_already ? 0 : signal_set_action(signum, wanted_action(handles));
  if (error)
    handles_remove(handles, self);
  signals_unlock();
  return error;
}

static void leave(struct signal *self) {
  struct handle_list *handles = &handle_lists[self->signum];
  signals_lock();
  enum signal_action before = wanted_action(handles);
  handles_remove(handles, self);
  if (wanted_action(handles) != before)
    (void)signal_set_action(self->signum, wanted_action(handles));
  signals_unlock();
}

static void call(struct loop *loop, struct signal *self) {
  uv_signal_t *handle = (uv_signal_t *)self;
  handle_set_to(self, SIGNAL_SPENT, self->one_shot);
  if (self->signal_cb)
    DISPATCH(loop, "signal", self->signal_cb, handle, self->signum);
  if (handle_has(self, SIGNAL_SPENT))
    uv_signal_stop(handle);
}

/* Gives how many arrivals to report now. With more than a batch, the handle is mailed again. */
static unsigned take_arrivals(struct loop *loop, struct signal *self) {
  if (self->signum && atomic_load(&self->arrivals) / ONE_ARRIVAL > ARRIVAL_BATCH) {
    atomic_fetch_sub(&self->arrivals, ARRIVAL_BATCH * ONE_ARRIVAL);
    mail_post(loop, &self->mail);
    return ARRIVAL_BATCH;
  }
  handle_release(self);
  return atomic_exchange(&self->arrivals, 0) / ONE_ARRIVAL;
}

static void deliver(struct loop *loop, struct mail *mail) {
  struct signal *self = CONTAINER_OF(mail, struct signal, mail);
  unsigned count = take_arrivals(loop, self);
  int signum = self->signum;
  for (; signum && count > 0 && self->signum == signum; count--) {
    signal_before_callback(loop, signum);
    if (self->signum == signum)
      call(loop, self);
  }
}

/* What has arrived outlasts a stop and a start, but not a change of signal. */
static void count_arrivals_of(struct signal *self, int signum) {
  unsigned counted = (unsigned)signum << COUNTED_SHIFT;
  if ((handle_of(&self->handle)->flags & COUNTED_MASK) != counted)
    forget_arrivals(self);
  handle_clear(self, COUNTED_MASK);
  handle_set(self, counted);
}

static int start(uv_signal_t *handle, uv_signal_cb signal_cb, int signum, bool one_shot) {
  struct signal *self = signal_of(handle);
  if (signum == 0 || handle_is_closing(handle))
    return UV_EINVAL;
  if (handle_loop(handle)->simulator)
    return UV_ENOTSUP;
  if (signum != self->signum) {
    uv_signal_stop(handle);
    if (signum < 0 || signum > LAST_SIGNAL)
      return UV_EINVAL;
    self->one_shot = one_shot;
    count_arrivals_of(self, signum);
    int error = join(self, signum);
    if (error)
      return error;
  }
  self->signal_cb = signal_cb;
  self->signum = signum;
  handle_start(self);
  return 0;
}

int uv_signal_start(uv_signal_t *handle, uv_signal_cb signal_cb, int signum) {
  return start(handle, signal_cb, signum, false);
}

int uv_signal_start_oneshot(uv_signal_t *handle, uv_signal_cb signal_cb, int signum) {
  return start(handle, signal_cb, signum, true);
}

int uv_signal_stop(uv_signal_t *handle) {
  struct signal *self = signal_of(handle);
  if (self->signum)
    leave(self);
  self->signum = 0;
  handle_clear(self, SIGNAL_SPENT);
  handle_stop(self);
  return 0;
}

static bool has_mail_queued(uv_signal_t *handle) {
  return atomic_load(&signal_of(handle)->arrivals) & MAIL_QUEUED;
}

static void close_signal(uv_handle_t *any) {
  uv_signal_t *handle = (uv_signal_t *)any;
  uv_signal_stop(handle);
  if (has_mail_queued(handle))
    handle_hold(handle);
}

static void describe(const uv_handle_t *handle, struct description *description) {
  const uv_signal_t *signal = (const uv_signal_t *)handle;
  description->callback = (any_function)signal->signal_cb;
  description_add(description, "number %d", signal->signum);
}

int uv_signal_init(uv_loop_t *loop, uv_signal_t *handle) {
  static const struct handle_kind kind = {UV_SIGNAL, close_signal, NULL, describe, NULL};
  struct signal *self = signal_of(handle);
  handle_init(loop, handle, &kind);
  self->signal_cb = NULL;
  self->signum = 0;
  self->mail.deliver = deliver;
  atomic_init(&self->arrivals, 0);
  return 0;
}

void signal_init_internal(uv_loop_t *loop, uv_signal_t *handle) {
  uv_signal_init(loop, handle);
  handle_make_internal(handle);
}

void signal_destroy_internal(uv_signal_t *handle) {
  uv_signal_stop(handle);
  if (has_mail_queued(handle))
    mail_withdraw(handle_loop(handle), &signal_of(handle)->mail);
}
