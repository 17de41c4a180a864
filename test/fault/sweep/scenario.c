/* One scenario under one fault: abandoning it, and accounting for its callbacks. */
#include "scenario.h"

#include <setjmp.h>
#include <unistd.h>
#include <xuv.h>

#include "events.h"

enum {
  MOST_KEPT = 16
};

static const struct fault *fault;
static const struct tally *tally;
static uv_loop_t loop;
static jmp_buf abandoned;

static struct run {
  bool has_faults;
  bool has_failed; /* after which any error may follow */
  bool is_closing;
  int64_t result;
  int requests, handles;
  int allowed[MOST_KEPT];
  int allowed_count;
  void (*releases[MOST_KEPT])(void);
  int release_count;
} run;

/* Errors */

void faults_begin(void) {
  inject_arm(run.has_faults);
}

bool fault_has_harmed(void) {
  return run.has_faults && tally->injected > 0 && !fault_is_harmless(fault);
}

bool fault_is(int status) {
  return fault_has_harmed() && fault_status(fault) == status;
}

void allow_error(int error) {
  EXPECT_LT(run.allowed_count, MOST_KEPT);
  run.allowed[run.allowed_count++] = error;
}

static void expect_explained(int64_t error, const char *what) {
  bool explained = error == fault_status(fault);
  for (int i = 0; i < run.allowed_count; i++)
    explained |= error == run.allowed[i];
  if (!explained || !fault_has_harmed())
    FAIL("%s gave %s%s", what, status_name(error), run.has_faults ? "" : " after the fault");
}

bool observe(int64_t status, const char *what) {
  if (status < 0 && !run.has_failed && !run.is_closing)
    expect_explained(status, what);
  run.has_failed |= status < 0;
  return status >= 0;
}

void abandon_if_failed(void) {
  if (run.has_failed)
    longjmp(abandoned, 1);
}

int64_t check_result(int64_t result, const char *what) {
  observe(result, what);
  abandon_if_failed();
  return result;
}

bool wants_retry(int64_t result, const char *what) {
  const int *errors = call_errors(fault->call);
  int position = 0;
  while (errors[position] && errors[position] != fault->error)
    position++;
  if (result >= 0 || run.has_failed || fault->kind != FAULT_ONCE || position % 2) {
    run.result = check_result(result, what);
    return false;
  }
  expect_explained(result, what);
  return true;
}

int64_t check_retry(int64_t result, const char *what) {
  abandon_if_failed();
  if (result < 0)
    FAIL("%s gave %s when it was tried again", what, status_name(result));
  return result;
}

int64_t last_result(void) {
  return run.result;
}

void iterate(void) {
  if (!uv_loop_alive(&loop))
    FAIL("the loop has ended, and an event never came");
  uv_run(&loop, UV_RUN_ONCE);
}

/* Requests */

int owe_callback(void *request, int result) {
  if (result == 0) {
    uv_req_set_data(request, &run);
    run.requests++;
  }
  return result;
}

void complete_request(void *request, int64_t status, const char *what) {
  if (uv_req_get_data(request) != &run)
    FAIL("a callback for %s that is not pending", what);
  uv_req_set_data(request, NULL);
  run.requests--;
  observe(status, what);
}

void await_requests(void) {
  AWAIT(run.requests == 0);
}

void on_connect(uv_connect_t *request, int status) {
  complete_request(request, status, "a connect");
}

void on_write(uv_write_t *request, int status) {
  complete_request(request, status, "a write");
}

void on_shutdown(uv_shutdown_t *request, int status) {
  complete_request(request, status, "a shutdown");
}

/* The text */

static char text[TEXT_SIZE + 1] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKL"
                                  "MNOPQRSTUVWXYZzyxwvutsrqponmlkjihgfedcba98765432";

uv_buf_t text_part(size_t start, size_t end) {
  return uv_buf_init(text + start, (unsigned)(end - start));
}

void create_text_file(const char *path) {
  FILE *file = fopen(path, "w");
  EXPECT(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  struct inbox *inbox = stream->data;
  inbox->ended = size == UV_EOF;
  if (!inbox->ended && observe(size, "a read")) {
    EXPECT_LT(inbox->size + (size_t)size, sizeof inbox->bytes);
    memcpy(inbox->bytes + inbox->size, buffer->base, (size_t)size);
    inbox->size += (size_t)size;
  }
}

int start_reading(void *stream, struct inbox *inbox) {
  *inbox = (struct inbox){0};
  uv_handle_set_data(stream, inbox);
  return uv_read_start(stream, lend_buffer, on_read);
}

void await_text(const struct inbox *inbox, size_t size) {
  await_requests();
  AWAIT(inbox->size >= size || inbox->ended);
  EXPECT_EQ(inbox->size, size);
  EXPECT_MEM(inbox->bytes, text, size);
}

/* Releasing */

void at_end(void (*release)(void)) {
  EXPECT_LT(run.release_count, MOST_KEPT);
  run.releases[run.release_count++] = release;
}

static bool owned[MOST_DESCRIPTORS];

int own_descriptor(int64_t fd) {
  EXPECT(fd >= 0 && fd < MOST_DESCRIPTORS);
  owned[fd] = true;
  return (int)fd;
}

int give_descriptor(int fd) {
  owned[fd] = false;
  return fd;
}

static void end_if_scope(uv_handle_t *handle, void *unused) {
  (void)unused;
  if (handle->type == UV_HANDLE)
    (void)xuv_scope_end((xuv_scope_t *)handle, 0);
}

static void count_handle(uv_handle_t *handle, void *unused) {
  (void)unused;
  run.handles += !uv_is_closing(handle);
}

static void on_close(uv_handle_t *handle) {
  (void)handle;
  run.handles--;
}

/* The fault may be injected here too. */
static void close_handles(void) {
  run.is_closing = true;
  uv_walk(&loop, end_if_scope, NULL);
  uv_walk(&loop, count_handle, NULL);
  EXPECT_OK(xuv_loop_drain(&loop, on_close));
  inject_arm(false);
  EXPECT_EQ(run.handles, 0);
  EXPECT_EQ(run.requests, 0);
}

static void clean_up_run(void) {
  while (run.release_count > 0)
    run.releases[--run.release_count]();
  for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
    if (owned[fd])
      EXPECT_OK(close(give_descriptor(fd)));
  release_resources();
}

static void run_once(const struct scenario *scenario, const char *folder, bool has_faults) {
  run = (struct run){.has_faults = has_faults};
  enter_new_folder(folder);
  if (setjmp(abandoned) == 0) {
    scenario->run(&loop);
    await_requests();
  }
  close_handles();
  clean_up_run();
  leave_folder();
}

void scenario_run(const struct scenario *scenario, const struct fault *chosen,
                  const struct tally *counts) {
  fault = chosen;
  tally = counts;
  EXPECT_OK(uv_loop_init(&loop));
  run_once(scenario, "first", true);
  if (tally->injected > 0)
    run_once(scenario, "again", false);
  EXPECT_OK(uv_loop_close(&loop));
}
