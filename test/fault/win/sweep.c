/* Runs a scenario once to count its calls, and then with each of them failing, once and as the
 * start of a shortage. Starting a process is slow here, so all the runs of a scenario share one.
 *
 *   SWEEP_ONLY=NAME   tries only the fault that a failure has named */
#include "sweep.h"

#include <direct.h>

#include "host.h"
#include "imports_win.h"

static struct scenario *scenarios;
static struct tally tally;
static char fault_name[64];

void scenario_add(struct scenario *scenario) {
  scenario->next = scenarios;
  scenarios = scenario;
}

/* A child ends with its input, and leaves nothing to reap. */
void release_resources(void) {
}

void enter_new_folder(const char *name) {
  static unsigned serial;
  char unique[32];
  (void)snprintf(unique, sizeof unique, "%s-%u", name, serial++);
  EXPECT(_mkdir(unique) == 0 && host_enter_folder(unique));
}

void leave_folder(void) {
  EXPECT(host_enter_folder(test_folder()));
}

static int count_descriptors(void) {
  int count = 0;
  for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
    count += uv_get_osfhandle(fd) != INVALID_HANDLE_VALUE;
  return count;
}

/* Every failure of a test ends here, a timeout too. */
REPLACEMENT(void, _exit, int status) {
  (void)fprintf(stderr, "with SWEEP_ONLY=%s\n", fault_name);
  real__exit(status);
}

static void run(const struct scenario *scenario, struct fault fault) {
  memset(&tally, 0, sizeof tally);
  inject_prepare(&fault, &tally);
  scenario_run(scenario, &fault, &tally);
}

/* A pseudo-console, for one, is closed on another thread, so what is left gets some time to go. */
static void run_and_find_leaks(const struct scenario *scenario, struct fault fault) {
  int blocks = blocks_in_use();
  int descriptors = count_descriptors();
  forget_handles();
  run(scenario, fault);
  for (int ms = 0; ms < HUNG_SECONDS * 1000 && (blocks_in_use() > blocks || leaked_handle()); ms++)
    Sleep(1);
  EXPECT_LE(blocks_in_use(), blocks);
  EXPECT_STR(leaked_handle(), NULL);
  EXPECT_EQ(count_descriptors(), descriptors);
}

static void begin(void) {
  inject_install();
  REPLACE(_exit);
  (void)snprintf(fault_name, sizeof fault_name, "none");
}

void scenario_sweep(const struct scenario *scenario) {
  const char *only = getenv("SWEEP_ONLY");
  begin();
  run(scenario, (struct fault){.kind = FAULT_NONE}); /* which makes what a process keeps */
  run_and_find_leaks(scenario, (struct fault){.kind = FAULT_NONE});
  EXPECT_GT(tally.total, 0);
  struct tally counted;
  memcpy(&counted, &tally, sizeof counted);

  unsigned tried = 0, struck = 0;
  for (enum call call = 0; call < CALL_COUNT; call++) {
    for (unsigned turn = 0; turn < 2 * counted.made[call]; turn++) {
      struct fault fault = {turn % 2 ? FAULT_SHORTAGE : FAULT_ONCE, call, turn / 2 + 1,
                            call_errors(call)[0]};
      (void)snprintf(fault_name, sizeof fault_name, "%s:%u%s", call_name(call), fault.nth,
                     turn % 2 ? ":shortage" : "");
      if (only && strcmp(only, fault_name) != 0)
        continue;
      run_and_find_leaks(scenario, fault);
      tried++;
      struck += tally.injected > 0;
    }
  }
  printf("%s: %u faults injected in %u runs\n", scenario->name, struck, tried);
}

/* Wine's pipes have no access list to add to. */
static bool may_go_unmade(enum call call) {
  return under_wine() && (call == CALL_SetEntriesInAclW || call == CALL_SetSecurityInfo);
}

TEST_BARE(every_call_of_the_table_is_made_by_some_scenario) {
  bool is_made[CALL_COUNT] = {false};
  begin();
  for (const struct scenario *scenario = scenarios; scenario; scenario = scenario->next) {
    run(scenario, (struct fault){.kind = FAULT_NONE});
    for (enum call call = 0; call < CALL_COUNT; call++)
      is_made[call] |= tally.made[call] > 0;
  }
  for (enum call call = 0; call < CALL_COUNT; call++)
    if (!is_made[call] && !may_go_unmade(call))
      note("%s", call_name(call));
  EXPECT_NOTES("");
}
