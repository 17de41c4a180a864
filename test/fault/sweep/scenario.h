/* How a scenario is written. It reads as if nothing failed: at the first error it is abandoned, and
 * its handles, which must be static, are closed. Then it is run again, and must succeed. */
#ifndef SWEEP_SCENARIO_H
#define SWEEP_SCENARIO_H

#include "inject.h"

struct scenario {
  const char *name;
  void (*run)(uv_loop_t *loop);
  struct scenario *next;
};

/* A scenario, and the test that sweeps it. Each run has an empty working directory. */
#define SCENARIO(id)                                                                               \
  static void run_##id(uv_loop_t *loop);                                                           \
  static struct scenario scenario_##id = {#id, run_##id, NULL};                                    \
  TEST_CONSTRUCTOR(add_##id) {                                                                     \
    scenario_add(&scenario_##id);                                                                  \
  }                                                                                                \
  TEST_BARE(id##_withstand_every_fault) {                                                          \
    scenario_sweep(&scenario_##id);                                                                \
  }                                                                                                \
  static void run_##id(uv_loop_t *loop TEST_UNUSED)

void scenario_add(struct scenario *scenario);
void scenario_sweep(const struct scenario *scenario);

enum {
  HUNG_SECONDS = 20,
  MOST_DESCRIPTORS = 128
};

/* Runs a scenario in this process, and checks all that must hold after a fault. */
void scenario_try(const struct scenario *scenario, const struct fault *fault, struct tally *tally);

/* The part of that which every system shares: a run with the fault, and then one without. */
void scenario_run(const struct scenario *scenario, const struct fault *fault,
                  const struct tally *tally);

/* What it needs of the system. The first gives the UV_E* code that stands for the fault's error. */
int fault_status(const struct fault *fault);
void release_resources(void);
void enter_new_folder(const char *name);
void leave_folder(void);

/* Ends the scenario's preparations: from here on calls may fail. */
void faults_begin(void);

/* Whether this run has met a fault that the user may notice. */
bool fault_has_harmed(void);

/* Whether it has met one with this UV_E* code. */
bool fault_is(int status);

/* The first error to show must be the one injected, unless it has been allowed here. */
void allow_error(int error);

/* Gives the result of a call. If that is an error, the scenario is abandoned. */
#define MUST(call) check_result(call, #call)

/* The same, but for half of the faults the call is made again, and then has to work. */
#define TRY(call) (wants_retry(call, #call) ? check_retry(call, #call) : last_result())

/* For a callback: an error abandons the scenario when it next waits. Gives whether there is none.
 */
bool observe(int64_t status, const char *what);

/* Runs the loop until `condition` holds. */
#define AWAIT(condition)                                                                           \
  while (abandon_if_failed(), !(condition))                                                        \
  iterate()

/* The result of `call`, which starts `request`. If it is accepted, exactly one callback must
 * follow. */
#define REQUEST(request, call) owe_callback(request, call)
void complete_request(void *request, int64_t status, const char *what);
void await_requests(void);

void on_connect(uv_connect_t *request, int status);
void on_write(uv_write_t *request, int status);
void on_shutdown(uv_shutdown_t *request, int status);

/* What the scenario has to release, whether or not it is abandoned. */
void at_end(void (*release)(void));
int own_descriptor(int64_t fd);
int give_descriptor(int fd);
void own_child(uv_pid_t pid);

/* A text that is easy to check, of TEXT_SIZE bytes, and a file that holds it. */
enum {
  TEXT_SIZE = 96
};
uv_buf_t text_part(size_t start, size_t end);
void create_text_file(const char *path);

/* Collects what a stream gives. Its `data` points to this. */
struct inbox {
  char bytes[4 * TEXT_SIZE];
  size_t size;
  bool ended;
};
int start_reading(void *stream, struct inbox *inbox);

/* Waits for all requests and for `size` bytes, which must be the start of the text. */
void await_text(const struct inbox *inbox, size_t size);

/* What the macros expand to. */
int64_t check_result(int64_t result, const char *what);
bool wants_retry(int64_t result, const char *what);
int64_t check_retry(int64_t result, const char *what);
int64_t last_result(void);
void abandon_if_failed(void);
void iterate(void);
int owe_callback(void *request, int result);

#endif
