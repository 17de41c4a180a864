/* Another thread's stack. Only that thread can unwind it, in a signal handler; but a handler ends a
 * sleep or a poll early. So a thread in such a wait is left alone, and its stack is searched for
 * return addresses. So is one that cannot be unwound, as in code that was compiled at run time. */
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#ifdef __GLIBC__
#  include <execinfo.h>
#endif

#include "base/atomic.h"
#include "procfs.h"
#include "seam/stack.h"
#include "unix.h"

/* It is ignored by default, so one that comes after the handler has gone does no harm. */
#define SAMPLE_SIGNAL SIGURG

enum {
  TIMEOUT_MS = 100,
  HANDLER_CALLS = 2, /* the handler, and the kernel's return from it */
  FEWEST_UNWOUND = 4,
  INNERMOST_KEPT = 8,
  MOST_SEARCHED = 256 * 1024,
  FUTEX_TIMEOUT_ARGUMENT = 4,
};

enum sample_state {
  SAMPLE_FREE,
  SAMPLE_WANTED,
  SAMPLE_TAKING,
  SAMPLE_TAKEN,
  SAMPLE_TOO_LATE /* it is still being taken, and the handler will make it free */
};

static struct {
  _Atomic(enum sample_state) state;
  atomic_long thread;
  uintptr_t top; /* of the stack, where the handler interrupted it */
  int count;
  void *calls[HANDLER_CALLS + STACK_MOST_CALLS];
} sample;

static bool change_state(enum sample_state from, enum sample_state to) {
  return atomic_compare_exchange_strong(&sample.state, &from, to);
}

#ifdef __GLIBC__
#  define UNWIND(calls) backtrace(calls, COUNT_OF(calls))
#else
#  define UNWIND(calls) ((void)(calls), 0)
#endif

static void on_signal(int signum, siginfo_t *details, void *context) {
  int saved = errno;
  (void)signum, (void)details;
  if (syscall(SYS_gettid) == atomic_load(&sample.thread) &&
      change_state(SAMPLE_WANTED, SAMPLE_TAKING)) {
    sample.top = (uintptr_t)context;
    sample.count = UNWIND(sample.calls); /* NOLINT(*-signal-handler,cert-sig30-c): loaded below */
    if (!change_state(SAMPLE_TAKING, SAMPLE_TAKEN))
      atomic_store(&sample.state, SAMPLE_FREE);
  }
  errno = saved;
}

/* Leaves the signal alone if the program has a use for it. */
static void ask_thread(const struct thread_probe *thread) {
  struct sigaction action = {.sa_flags = SA_SIGINFO | SA_RESTART};
  struct sigaction before;
  action.sa_sigaction = on_signal;
  if (sigaction(SAMPLE_SIGNAL, NULL, &before) != 0 || before.sa_handler != SIG_DFL)
    return;
  (void)sigaction(SAMPLE_SIGNAL, &action, NULL);
  (void)pthread_kill(thread->thread, SAMPLE_SIGNAL);
  for (int waited = 0; waited < TIMEOUT_MS && atomic_load(&sample.state) != SAMPLE_TAKEN; waited++)
    uv_sleep(1);
  if (sigaction(SAMPLE_SIGNAL, NULL, &action) == 0 && action.sa_sigaction == on_signal)
    (void)sigaction(SAMPLE_SIGNAL, &before, NULL);
}

/* Fills in what the thread can unwind, and gives the top of its stack or 0. */
static uintptr_t unwind(const struct thread_probe *thread, struct stack *stack) {
  for (int waited = 0; !change_state(SAMPLE_FREE, SAMPLE_WANTED); waited++) {
    if (waited == TIMEOUT_MS)
      return 0;
    uv_sleep(1);
  }
  atomic_store(&sample.thread, thread->id);
  ask_thread(thread);
  atomic_store(&sample.thread, 0);
  if (change_state(SAMPLE_WANTED, SAMPLE_FREE) || change_state(SAMPLE_TAKING, SAMPLE_TOO_LATE))
    return 0;
  for (int call = HANDLER_CALLS; call < sample.count; call++)
    stack->places[stack->count++] = (uintptr_t)sample.calls[call] - (call > HANDLER_CALLS);
  uintptr_t top = sample.top;
  atomic_store(&sample.state, SAMPLE_FREE);
  return top;
}

static int holds_code_at(struct dl_phdr_info *module, size_t size, void *address) {
  (void)size;
  for (size_t i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
    if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
        *(uintptr_t *)address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
      return 1;
  }
  return 0;
}

/* Whether the last instruction in these bytes may be a call. */
static bool ends_in_call(const unsigned char code[8]) {
#if defined(__x86_64__) || defined(__i386__)
  for (int start = 1; start <= 6; start++)
    if (code[start] == 0xFF && (code[start + 1] & 0x38) == 0x10)
      return true;
  return code[3] == 0xE8;
#elif defined(__aarch64__)
  return (code[7] & 0xFC) == 0x94 || (code[7] == 0xD6 && code[6] == 0x3F);
#else
  return code != NULL;
#endif
}

/* A large unused array is full of old calls, which must not crowd out those that lie beyond it. */
static void add_guess(struct stack *stack, uintptr_t place) {
  for (unsigned i = 0; i < stack->count; i++)
    if (stack->places[i] == place)
      return;
  uintptr_t *dropped = &stack->places[INNERMOST_KEPT];
  if (stack->count == STACK_MOST_CALLS)
    memmove(dropped, dropped + 1, (--stack->count - INNERMOST_KEPT) * sizeof *dropped);
  stack->places[stack->count++] = place;
}

/* It reads through /proc, which fails where a pointer would crash. */
static void search(uintptr_t top, uintptr_t outermost, struct stack *stack) {
  int memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
  if (memory < 0)
    return;
  uintptr_t words[128];
  size_t size = SMALLER(outermost - top, MOST_SEARCHED);
  for (size_t done = 0; done < size; done += sizeof words) {
    ssize_t count = pread(memory, words, SMALLER(size - done, sizeof words), (off_t)(top + done));
    for (ssize_t i = 0; i < count / (ssize_t)sizeof *words; i++) {
      unsigned char code[8];
      if (dl_iterate_phdr(holds_code_at, &words[i]) &&
          pread(memory, code, sizeof code, (off_t)(words[i] - sizeof code)) == sizeof code &&
          ends_in_call(code))
        add_guess(stack, words[i] - 1);
    }
  }
  descriptor_close(memory);
}

/* "running", or the number of a system call, its arguments, and the stack's top and the place. */
static size_t read_system_call(const struct thread_probe *thread, uintptr_t words[9]) {
  char path[64];
  char text[256];
  (void)snprintf(path, sizeof path, "/proc/self/task/%ld/syscall", thread->id);
  if (procfs_read_short(path, text, sizeof text) != 0)
    return 0;
  size_t count = 0;
  for (char *rest = text; count < 9 && *rest && *rest != '\n' && *rest != 'r'; rest++)
    words[count++] = (uintptr_t)strtoull(rest, &rest, 0);
  return count;
}

void stack_sample(const struct thread_probe *thread, uintptr_t outermost, struct stack *stack) {
  void *own[1];
  (void)UNWIND(own); /* the first use loads a library, which a handler may not do */
  uintptr_t words[9];
  size_t count = read_system_call(thread, words);
  bool waits = count >= 3;
  bool may_signal = waits ? count == 9 && words[0] == SYS_futex && !words[FUTEX_TIMEOUT_ARGUMENT]
                          : thread_probe_state(thread) == RUN_STATE_RUNNABLE;
  uintptr_t top = may_signal ? unwind(thread, stack) : 0;
  if (stack->count >= FEWEST_UNWOUND)
    return;
  stack->is_guessed = true;
  stack->count = SMALLER(stack->count, 1);
  if (waits) {
    top = words[count - 2];
    stack->places[0] = words[count - 1];
    stack->count = 1;
  }
  if (top)
    search(top, outermost, stack);
}
