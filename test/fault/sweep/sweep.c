/* Runs a scenario once to count its calls, and then once for each way that each of them can fail,
 * every time in a new process.
 *
 *   SWEEP_ONLY=NAME   tries only the fault that a failure has named
 *   TEST_IN_PART=1    tries a sample, picked by TEST_SEED, in all but plain native builds */
#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"
#include "scenario.h"

enum {
  SLOTS = 8, /* more than there are processors, since some faults make the library wait */
  SAMPLE_ONE_IN = 12,
  MOST_FAILURES = 3
};

static struct scenario *scenarios;

static struct sweep {
  const struct scenario *scenario;
  struct slot {
    pid_t pid; /* 0 if it is free */
    char name[64];
  } slots[SLOTS];
  struct tally *tallies; /* one for each slot */
  unsigned tried, injected, failures;
} sweep;

void scenario_add(struct scenario *scenario) {
  scenario->next = scenarios;
  scenarios = scenario;
}

static void name_fault(const struct fault *fault, char *name, size_t size) {
  char error[32] = "short";
  if (fault->error != SHORT_TRANSFER)
    uv_err_name_r(-fault->error, error, sizeof error);
  if (strchr(error, ' '))
    (void)snprintf(error, sizeof error, "%d", fault->error);
  if (fault->kind == FAULT_NONE || fault->kind == FAULT_INTERRUPTIONS)
    (void)snprintf(name, size, "%s", fault->kind == FAULT_NONE ? "none" : "interruptions");
  else
    (void)snprintf(name, size, "%s:%u:%s%s", call_name(fault->call), fault->nth, error,
                   fault->kind == FAULT_SHORTAGE ? ":shortage" : "");
}

static bool is_chosen(const struct fault *fault, const char *name) {
  const char *only = getenv("SWEEP_ONLY");
  if (fault->kind == FAULT_NONE || only)
    return fault->kind == FAULT_NONE || strcmp(only, name) == 0;
#ifdef SWEEP_MAY_SAMPLE
  if (getenv("TEST_IN_PART") && fault->kind != FAULT_INTERRUPTIONS)
    return rand() % SAMPLE_ONE_IN == 0;
#endif
  return true;
}

/* Waits for any slot to finish, and gives it. */
static struct slot *collect(void) {
  int status;
  pid_t pid = wait(&status);
  struct slot *slot = sweep.slots;
  EXPECT_GT(pid, 0);
  while (slot->pid != pid)
    slot++;
  slot->pid = 0;
  host_remove_folder(slot->name);
  sweep.injected += sweep.tallies[slot - sweep.slots].injected > 0;
  if (status != 0) {
    sweep.failures++;
    bool hung = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
    (void)fprintf(stderr, "%s %s with SWEEP_ONLY=%s\n", sweep.scenario->name,
                  hung ? "hung" : "failed", slot->name);
  }
  return slot;
}

static void collect_all(void) {
  for (struct slot *slot = sweep.slots; slot < sweep.slots + SLOTS; slot++)
    while (slot->pid)
      collect();
  if (sweep.failures > 0)
    FAIL("%s did not withstand %u faults", sweep.scenario->name, sweep.failures);
}

static struct slot *free_slot(void) {
  for (struct slot *slot = sweep.slots; slot < sweep.slots + SLOTS; slot++)
    if (!slot->pid)
      return slot;
  return collect();
}

static void launch(struct fault fault) {
  char name[sizeof sweep.slots->name];
  name_fault(&fault, name, sizeof name);
  if (!is_chosen(&fault, name) || sweep.failures >= MOST_FAILURES)
    return;
  struct slot *slot = free_slot();
  struct tally *tally = memset(&sweep.tallies[slot - sweep.slots], 0, sizeof *tally);
  memcpy(slot->name, name, sizeof name);
  sweep.tried++;
  (void)fflush(NULL);
  slot->pid = fork();
  EXPECT_GE(slot->pid, 0);
  if (slot->pid == 0) {
    alarm(HUNG_SECONDS);
    EXPECT(mkdir(name, 0755) == 0 && chdir(name) == 0);
    scenario_try(sweep.scenario, &fault, tally);
    exit(EXIT_SUCCESS); /* which has the sanitizers look for leaks, and saves the coverage */
  }
}

static void launch_all_for(enum call call, unsigned nth) {
  for (const int *error = call_errors(call); *error; error++) {
    launch((struct fault){FAULT_ONCE, call, nth, *error});
    if (call == CALL_ALLOCATE || *error == EMFILE || call == CALL_pthread_create)
      launch((struct fault){FAULT_SHORTAGE, call, nth, *error});
  }
}

/* Adds to `made` how often the scenario makes each call when none fails. */
static void count_calls(const struct scenario *scenario, unsigned made[CALL_COUNT]) {
  sweep = (struct sweep){.scenario = scenario};
  sweep.tallies = mmap(NULL, SLOTS * sizeof *sweep.tallies, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  EXPECT(sweep.tallies != MAP_FAILED);
  launch((struct fault){.kind = FAULT_NONE});
  collect_all();
  for (enum call call = 0; call < CALL_COUNT; call++)
    made[call] += sweep.tallies->made[call];
}

void scenario_sweep(const struct scenario *scenario) {
  const char *seed = getenv("TEST_SEED");
  srand(seed ? (unsigned)atoi(seed) : 1);
  unsigned made[CALL_COUNT] = {0};
  count_calls(scenario, made);
  EXPECT_GT(sweep.tallies->total, 0);
  launch((struct fault){.kind = FAULT_INTERRUPTIONS});
  for (enum call call = 0; call < CALL_COUNT; call++)
    for (unsigned nth = 1; nth <= made[call]; nth++)
      launch_all_for(call, nth);
  collect_all();
  printf("%s: %u faults injected in %u runs\n", scenario->name, sweep.injected, sweep.tried);
  (void)fflush(stdout);
}

/* These depend on the kernel, on the file system, on privilege or on who wins a race. */
static bool may_go_unmade(enum call call) {
  return call == CALL_io_uring_enter || call == CALL_cachestat || call == CALL_fstatfs ||
         call == CALL_pthread_setschedparam || call == CALL_pthread_getcpuclockid;
}

TEST_BARE(every_call_of_the_table_is_made_by_some_scenario) {
#ifndef TEST_ON_EPOLL
  SKIP("the table has the calls of every poller");
#endif
  unsigned made[CALL_COUNT] = {0};
  for (const struct scenario *scenario = scenarios; scenario; scenario = scenario->next)
    count_calls(scenario, made);
  for (enum call call = 0; call < CALL_COUNT; call++)
    if (made[call] == 0 && !may_go_unmade(call))
      note("%s", call_name(call));
  EXPECT_NOTES("");
}
