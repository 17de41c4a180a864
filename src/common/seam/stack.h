/* Finding out which calls another thread is in, without changing what they do. */
#ifndef XUV_SEAM_STACK_H
#define XUV_SEAM_STACK_H

#include "seam/thread.h"

enum {
  STACK_MOST_CALLS = 32
};

struct stack {
  unsigned count;
  bool is_guessed; /* from what lies on the stack, so some calls may have returned long ago */
  uintptr_t places[STACK_MOST_CALLS]; /* an address inside each function, the innermost first */
};

/* `stack` starts zeroed, and stays so where the OS gives none. It may take 100 ms. Meanwhile the
 * thread must stay inside the function that has a variable at `outermost`. */
void stack_sample(const struct thread_probe *thread, uintptr_t outermost, struct stack *stack);

#endif
