/* Another thread's stack, from the tables that x64 code has for exceptions. */
#include "win.h"

#include "seam/stack.h"

#if defined(_M_X64) || defined(__x86_64__)

enum {
  MOST_LOOKUPS = 2 * STACK_MOST_CALLS
};

/* Looking a function up takes a lock that the thread may hold, so that is done only while the
 * thread runs. It is stopped anew for each function that had to be looked up. */
struct functions {
  struct function {
    DWORD64 place, module;
    RUNTIME_FUNCTION *entry; /* or NULL */
  } known[MOST_LOOKUPS];
  unsigned count;
};

static const struct function *find(const struct functions *functions, DWORD64 place) {
  for (unsigned i = 0; i < functions->count; i++) {
    const struct function *each = &functions->known[i];
    if (each->place == place || (each->entry && place >= each->module + each->entry->BeginAddress &&
                                 place < each->module + each->entry->EndAddress))
      return each;
  }
  return NULL;
}

/* Only the innermost function may lack an entry, by calling nothing. Code that was compiled at run
 * time may too, and then what follows it cannot be trusted. Gives a place to look up, or 0. */
static DWORD64 unwind(CONTEXT *context, uintptr_t outermost, const struct functions *functions,
                      struct stack *stack) {
  stack->count = 0;
  while (context->Rip && context->Rsp <= outermost && stack->count < STACK_MOST_CALLS) {
    DWORD64 frame;
    void *data;
    stack->places[stack->count] = context->Rip - (stack->count > 0);
    stack->count++;
    const struct function *function = find(functions, context->Rip);
    if (!function)
      return context->Rip;
    if (function->entry) {
      RtlVirtualUnwind(0, function->module, context->Rip, function->entry, context, &data, &frame,
                       NULL);
    } else if (stack->count == 1 && function->module) {
      context->Rip = *(DWORD64 *)context->Rsp; /* NOLINT(*-int-to-ptr) */
      context->Rsp += sizeof context->Rip;
    } else {
      break;
    }
  }
  return 0;
}

void stack_sample(const struct thread_probe *thread, uintptr_t outermost, struct stack *stack) {
  struct functions functions = {.count = 0};
  while (functions.count < MOST_LOOKUPS && SuspendThread(thread->thread) != (DWORD)-1) {
    CONTEXT context = {.ContextFlags = CONTEXT_FULL};
    DWORD64 unknown = GetThreadContext(thread->thread, &context)
                          ? unwind(&context, outermost, &functions, stack)
                          : 0;
    ResumeThread(thread->thread);
    if (!unknown)
      return;
    struct function *function = &functions.known[functions.count++];
    function->place = unknown;
    function->entry = RtlLookupFunctionEntry(unknown, &function->module, NULL);
  }
}

#else

void stack_sample(const struct thread_probe *thread, uintptr_t outermost, struct stack *stack) {
  (void)thread, (void)outermost, (void)stack;
}

#endif
