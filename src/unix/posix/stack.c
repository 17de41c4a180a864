/* POSIX cannot tell whether a signal would cut a thread's wait short, so there is no stack. */
#include "seam/stack.h"

void stack_sample(const struct thread_probe *thread, uintptr_t outermost, struct stack *stack) {
  (void)thread, (void)outermost, (void)stack;
}
