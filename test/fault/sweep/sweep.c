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
  LANES = 8, /* more than there are processors, since some faults make the library wait */
  SAMPLE_ONE_IN = 12,
  MOST_FAILURES = 3
};

static struct scenario *scenarios;

static struct sweep {
  const struct scenario *scenario;
  struct lane {
    pid_t pid; /* 0 if it is free */
    char name[64];
  } lanes[LANES];
  struct tally *tallies; /* one for each lane */
  unsigned tried, struck, failures;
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
  if (fault->kind == FAULT_NONE || fault->kind == FAULT_STORM)
    (void)snprintf(name, size, "%s", fault->kind == FAULT_NONE ? "none" : "storm");
  else
    (void)snprintf(name, size, "%s:%u:%s%s", call_name(fault->call), fault->nth, error,
                   fault->kind == FAULT_OUTAGE ? ":outage" : "");
}

static bool is_chosen(const struct fault *fault, const char *name) {
  const char *only = getenv("SWEEP_ONLY");
  if (fault->kind == FAULT_NONE || only)
    return fault->kind == FAULT_NONE || strcmp(only, name) == 0;
#ifdef SWEEP_MAY_SAMPLE
  if (getenv("TEST_IN_PART") && fault->kind != FAULT_STORM)
    return rand() % SAMPLE_ONE_IN == 0;
#endif
  return true;
}

/* Waits for any lane to finish, and gives it. */
static struct lane *collect(void) {
  int status;
  pid_t pid = wait(&status);
  struct lane *lane = sweep.lanes;
  EXPECT_GT(pid, 0);
  while (lane->pid != pid)
    lane++;
  lane->pid = 0;
  host_remove_folder(lane->name);
  sweep.struck += sweep.tallies[lane - sweep.lanes].injected > 0;
  if (status != 0) {
    sweep.failures++;
    bool hung = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
    (void)fprintf(stderr, "%s %s with SWEEP_ONLY=%s\n", sweep.scenario->name,
                  hung ? "hung" : "failed", lane->name);
  }
  return lane;
}

static void collect_all(void) {
  for (struct lane *lane = sweep.lanes; lane < sweep.lanes + LANES; lane++)
    while (lane->pid)
      collect();
  if (sweep.failures > 0)
    FAIL("%s did not withstand %u faults", sweep.scenario->name, sweep.failures);
}

static struct lane *free_lane(void) {
  for (struct lane *lane = sweep.lanes; lane < sweep.lanes + LANES; lane++)
    if (!lane->pid)
      return lane;
  return collect();
}

static void launch(struct fault fault) {
  char name[sizeof sweep.lanes->name];
  name_fault(&fault, name, sizeof name);
  if (!is_chosen(&fault, name) || sweep.failures >= MOST_FAILURES)
    return;
  struct lane *lane = free_lane();
  struct tally *tally = memset(&sweep.tallies[lane - sweep.lanes], 0, sizeof *tally);
  memcpy(lane->name, name, sizeof name);
  sweep.tried++;
  (void)fflush(NULL);
  lane->pid = fork();
  EXPECT_GE(lane->pid, 0);
  if (lane->pid == 0) {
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
      launch((struct fault){FAULT_OUTAGE, call, nth, *error});
  }
}

/* Adds to `made` how often the scenario makes each call when none fails. */
static void count_calls(const struct scenario *scenario, unsigned made[CALL_COUNT]) {
  sweep = (struct sweep){.scenario = scenario};
  sweep.tallies = mmap(NULL, LANES * sizeof *sweep.tallies, PROT_READ | PROT_WRITE,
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
  launch((struct fault){.kind = FAULT_STORM});
  for (enum call call = 0; call < CALL_COUNT; call++)
    for (unsigned nth = 1; nth <= made[call]; nth++)
      launch_all_for(call, nth);
  collect_all();
  printf("%s: %u faults struck in %u runs\n", scenario->name, sweep.struck, sweep.tried);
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
