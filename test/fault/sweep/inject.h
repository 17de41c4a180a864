/* The injector: it stands between the library and the system, counts the calls and fails some. */
#ifndef SWEEP_INJECT_H
#define SWEEP_INJECT_H

#include <stdatomic.h>

#include "test.h"

enum call {
  CALL_ALLOCATE,
#define CALL(name, ...) CALL_##name,
#define SYSCALL(name, ...) CALL_##name,
#include <calls.def> /* of this system */
#undef CALL
#undef SYSCALL
  CALL_COUNT
};

/* Stands among the errors for a transfer that moves less than was asked. */
enum {
  SHORT_TRANSFER = 10000
};

struct fault {
  enum {
    FAULT_NONE,
    FAULT_ONCE,         /* the nth such call gives the error */
    FAULT_SHORTAGE,     /* and so do the next few calls, of any kind, that could give it */
    FAULT_INTERRUPTIONS /* two calls in three are interrupted, and every transfer is short */
  } kind;
  enum call call;
  unsigned nth; /* from 1 */
  int error;
};

/* It must be in shared memory, so that what a forked child does is counted too. */
struct tally {
  atomic_uint made[CALL_COUNT];
  atomic_uint total;
  atomic_uint injected;
};

const char *call_name(enum call call);

/* What can be injected into a call, ending with 0. */
const int *call_errors(enum call call);

/* Replaces the library's allocator. Nothing is injected until inject_arm(true). */
void inject_prepare(const struct fault *fault, struct tally *tally);
void inject_arm(bool on);

/* Makes every such call fail from now on, as on an old kernel or in a sandbox. EAGAIN is given
 * just once. */
void inject_refusal(enum call call, int error);

/* Whether the fault is one that a user should never notice. */
bool fault_is_harmless(const struct fault *fault);

/* The allocator, which asks the injector about each allocation. */
void install_allocator(void);
bool allocation_fails(void);
int blocks_in_use(void);

/* Runs a statement of the test's own, with no faults on this thread. */
#define UNHARMED(...)                                                                              \
  do {                                                                                             \
    inject_shield++;                                                                               \
    __VA_ARGS__;                                                                                   \
    inject_shield--;                                                                               \
  } while (0)
extern _Thread_local int inject_shield;

#endif
