/* A deadline must not fire for something that happened in time, but which a late loop has not yet
 * seen. So once it has passed it waits for one poll that leaves no event behind. */
#ifndef XUV_LOOP_CATCH_UP_H
#define XUV_LOOP_CATCH_UP_H

#include "loop/loop.h"

/* A loop that is flooded never catches up, but by then each descriptor has had its turn. */
enum {
  CATCH_UP_POLLS = 64
};

/* All zero when the deadline is set or moved. */
struct catch_up {
  unsigned tries;
  unsigned polls; /* `polls_caught_up` at the first try */
};

/* Ask in each timer phase from the deadline on, until it says yes. */
static inline bool catch_up_is_over(struct catch_up *catch_up, const struct loop *loop) {
  if (catch_up->tries++ == 0)
    catch_up->polls = loop->polls_caught_up;
  return catch_up->polls != loop->polls_caught_up || catch_up->tries > CATCH_UP_POLLS;
}

#endif
