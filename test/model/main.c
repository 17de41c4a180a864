/* model FIRST-SEED COUNT [log]: runs a random program for each seed. With `log` it keeps to the
 * profiles that can be compared, and prints all that they do. */
#include <dlfcn.h>
#include <signal.h>

#include "model.h"

#define HOOKS &idle_kind, &prepare_kind, &check_kind

static const struct profile profiles[] = {
    {"timers", .slots = {&timer_kind, &timer_kind, &timer_kind, &timer_kind, &timer_kind,
                         &timer_kind, &timer_kind, &check_kind}},
    {"hooks", .slots = {HOOKS, HOOKS, HOOKS, &timer_kind}},
    {"wake-ups", .slots = {&async_kind, &async_kind, &async_kind, &timer_kind, HOOKS},
     .jobs = true},
    {"stream", .slots = {&stream_kind, &timer_kind, HOOKS}},
    {"udp", .slots = {&udp_kind, &timer_kind, HOOKS}},
    {"writers", .slots = {&stream_kind, &stream_kind, &stream_kind, &timer_kind, HOOKS},
     .quiet_peers = true},
    {"everything",
     .slots = {&stream_kind, &stream_kind, &stream_kind, &udp_kind, &udp_kind, &async_kind,
               &async_kind, &timer_kind, &timer_kind, HOOKS},
     .jobs = true, .nondeterministic = true},
#ifdef MODEL_SIMULATES
    {"listeners", .slots = {&listener_kind, &listener_kind, &listener_kind, &timer_kind},
     .world = &simulated_world},
    {"waits", .slots = {&timer_kind, &timer_kind, &timer_kind, &async_kind, &listener_kind, HOOKS},
     .world = &simulated_world},
#endif
};

int main(int count, char **arguments) {
  if (count < 3) {
    (void)fputs("usage: model FIRST-SEED COUNT [log]\n", stderr);
    return 2;
  }
  unsigned first = (unsigned)strtoul(arguments[1], NULL, 10);
  unsigned seeds = (unsigned)strtoul(arguments[2], NULL, 10);
  bool logging = count > 3;
  if (logging)
    puts(dlsym(RTLD_DEFAULT, "xuv_version") ? "xuv" : "libuv");

  (void)signal(SIGPIPE, SIG_IGN); /* libuv needs this */
  jobs_open();
  for (unsigned seed = first; seed - first < seeds; seed++) {
    const struct profile *profile = &profiles[seed % (sizeof profiles / sizeof *profiles)];
    if (logging && (profile->nondeterministic || profile->world))
      continue;
    journal_begin(seed);
    clock_freeze(true);
    program_run(profile);
    clock_freeze(false);
    if (logging)
      journal_print(stdout);
  }
  jobs_close();
  return 0;
}
