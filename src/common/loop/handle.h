/* What all handles share: flags, being active and referenced, and closing. */
#ifndef XUV_LOOP_HANDLE_H
#define XUV_LOOP_HANDLE_H

#include "base/description.h"
#include "loop/dispatch.h"

/* Bits from 0x100 up belong to each kind of handle. */
enum {
  HANDLE_CLOSING = 0x01, /* stays set once closed */
  HANDLE_CLOSED = 0x02,
  HANDLE_ACTIVE = 0x04,
  HANDLE_REFERENCED = 0x08,
  HANDLE_INTERNAL = 0x10,
  HANDLE_HELD = 0x20,
  HANDLE_SCOPED = 0x40,
  HANDLE_MOVING = 0x80, /* with HANDLE_CLOSING, from handle_leave() until another loop has it */
};

struct handle {
  void *data;
  uv_loop_t *loop;
  uv_handle_type type;
  union {
    uv_close_cb close_cb;
    struct deferred *departure; /* with HANDLE_MOVING */
  };
  struct list link; /* in loop_handles() */
  UV__LIBUV_ONLY(void *users[4];)
  union {
    uintptr_t born; /* loop_stamp(), until the handle closes */
    uv_handle_t *next_closing;
  };
  unsigned flags;
};
OVERLAY(handle, uv_handle_t)
SAME_FIELD(struct handle, flags, uv_handle_t, flags);

/* All that the loop knows of a kind of handle. Each kind gives its own to handle_init(), so a
 * program links only the kinds that it makes. */
struct handle_kind {
  uv_handle_type type;

  /* uv_close() has set HANDLE_CLOSING: stop and let go of the OS, without calling the user. */
  void (*close)(uv_handle_t *handle);

  /* The close callback is next: end the requests that are left. May be NULL. */
  void (*finish_close)(uv_handle_t *handle);

  /* Sets the callback of an active handle, and adds to the detail. */
  void (*describe)(const uv_handle_t *handle, struct description *description);

  /* Adds the OS object and its peer or else `destination`, in any state. May be NULL. */
  void (*describe_object)(struct description *description, const void *handle,
                          const struct sockaddr *destination);
};

/* Each of these takes a pointer to any kind of handle, or to its overlay. */

/* Leaves `data` and `u` as they are. */
void handle_init(uv_loop_t *loop, void *any, const struct handle_kind *kind);

/* Takes back handle_init(), for an init call that fails after it. */
void handle_abandon(void *any);

/* Makes a new handle the library's own: uv_walk() does not see it, and neither it nor its being
 * open keeps the loop alive. */
void handle_make_internal(void *any);

/* A closing handle's close callback waits from handle_hold() until handle_release(), for the
 * operations that still point to it. Holds do not nest. */
void handle_hold(void *any);
void handle_release(void *any);

/* As uv_close() for a handle that has been stopped and keeps its OS object. `departure`, whose
 * `run` is set, takes the place of the close callback. */
void handle_leave(void *any, struct deferred *departure);

static inline struct loop *handle_loop(const void *any) {
  return loop_of(handle_of(any)->loop);
}

static inline const struct handle_kind *handle_kind_of(const void *any) {
  return handle_loop(any)->kinds[handle_of(any)->type];
}

static inline bool handle_has(const void *any, unsigned flags) {
  return handle_of(any)->flags & flags;
}

static inline void handle_set(void *any, unsigned flags) {
  handle_of(any)->flags |= flags;
}

static inline void handle_clear(void *any, unsigned flags) {
  handle_of(any)->flags &= ~flags;
}

static inline void handle_set_to(void *any, unsigned flags, bool on) {
  handle_clear(any, flags);
  handle_set(any, on ? flags : 0);
}

static inline bool handle_is_active(const void *any) {
  return handle_has(any, HANDLE_ACTIVE);
}

static inline bool handle_is_closing(const void *any) {
  return handle_has(any, HANDLE_CLOSING);
}

/* Starting and stopping may be repeated. */
static inline void handle_start(void *any) {
  loop_check_thread(handle_loop(any), any, "start a handle");
  if (!handle_is_active(any) && handle_has(any, HANDLE_REFERENCED))
    handle_of(any)->loop->active_handles++;
  handle_set(any, HANDLE_ACTIVE);
}

static inline void handle_stop(void *any) {
  if (!handle_is_active(any))
    return;
  loop_check_thread(handle_loop(any), any, "stop a handle");
  if (handle_has(any, HANDLE_REFERENCED))
    handle_of(any)->loop->active_handles--;
  handle_clear(any, HANDLE_ACTIVE);
}

#endif
