/* Another thread's stack, from the tables that x64 code has for exceptions. */
#include "win.h"

#include "seam/stack.h"

#if defined(_M_X64) || defined(__x86_64__)

/* Only the innermost function may lack an entry, by calling nothing. Code that was compiled at run
 * time may too, and then what follows it cannot be trusted. */
static void unwind(CONTEXT *context, uintptr_t outermost, struct stack *stack) {
  while (context->Rip && context->Rsp <= outermost && stack->count < STACK_MOST_CALLS) {
    DWORD64 module = 0;
    DWORD64 frame;
    void *data;
    stack->places[stack->count] = context->Rip - (stack->count > 0);
    stack->count++;
    RUNTIME_FUNCTION *entry = RtlLookupFunctionEntry(context->Rip, &module, NULL);
    if (entry) {
      RtlVirtualUnwind(0, module, context->Rip, entry, context, &data, &frame, NULL);
    } else if (stack->count == 1 && module) {
      context->Rip = *(DWORD64 *)context->Rsp; /* NOLINT(*-int-to-ptr) */
      context->Rsp += sizeof context->Rip;
    } else {
      return;
    }
  }
}

void stack_sample(const struct thread_probe *thread, uintptr_t outermost, struct stack *stack) {
  CONTEXT context = {.ContextFlags = CONTEXT_FULL};
  if (SuspendThread(thread->thread) == (DWORD)-1)
    return;
  if (GetThreadContext(thread->thread, &context))
    unwind(&context, outermost, stack);
  ResumeThread(thread->thread);
}

#else

void stack_sample(const struct thread_probe *thread, uintptr_t outermost, struct stack *stack) {
  (void)thread, (void)outermost, (void)stack;
}

#endif
