/* A program's random choices, and the log of what it did and saw. */
#include <signal.h>
#include <stdarg.h>
#include <unistd.h>

#include "model.h"

enum {
  LONGEST_LINE = 160,
  TIMEOUT_S = 30
};

static unsigned current_seed;
static uint64_t random_state;
static char text[1 << 20];
static size_t length;
static char crash_message[64];
static size_t crash_message_length;

static void on_fatal_signal(int number) {
  (void)!write(STDERR_FILENO, crash_message, crash_message_length);
  (void)signal(number, SIG_DFL);
  (void)raise(number);
}

void journal_begin(unsigned seed) {
  current_seed = seed;
  random_state = seed;
  length = 0;
  crash_message_length =
      (size_t)snprintf(crash_message, sizeof crash_message, "seed %u crashed or hung\n", seed);
  (void)signal(SIGSEGV, on_fatal_signal);
  (void)signal(SIGABRT, on_fatal_signal);
  (void)signal(SIGALRM, on_fatal_signal);
  alarm(TIMEOUT_S);
}

/* The sanitizers call this before they end the process. NOLINTBEGIN(*-reserved-identifier,cert-*)
 */
void __sanitizer_report_error_summary(const char *summary);
void __sanitizer_report_error_summary(const char *summary) {
  (void)fprintf(stderr, "%s\n%s", summary, crash_message);
} /* NOLINTEND(*-reserved-identifier,cert-*) */

void journal_print(FILE *stream) {
  (void)fwrite(text, 1, length, stream);
  (void)fflush(stream);
}

unsigned pick(unsigned bound) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  uint32_t mixed = (uint32_t)((random_state ^ random_state >> 29) * 0x9E3779B97F4A7C15U >> 32);
  return mixed % bound;
}

bool one_in(unsigned count) {
  return pick(count) == 0;
}

void note(const struct subject *subject, const char *format, ...) {
  char line[LONGEST_LINE / 2];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  REQUIRE(length + LONGEST_LINE < sizeof text);
  length +=
      (size_t)snprintf(text + length, LONGEST_LINE, "seed %u, poll %u: %s %u %s\n", current_seed,
                       (unsigned)program_iteration(), subject ? subject->kind->name : "loop",
                       subject ? subject->id : 0, line);
}

void fail(const char *rule, const char *file, int line) {
  journal_print(stderr);
  (void)fprintf(stderr, "%s:%d: seed %u (%s) broke the rule %s\nTo repeat it: model %u 1\n", file,
                line, current_seed, program.profile ? program.profile->name : "set-up", rule,
                current_seed);
  _Exit(1);
}
