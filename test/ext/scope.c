/* Scopes: what ending one does to each kind of member, and when its callback comes. */
#include <xuv.h>

#include "gate.h"
#include "network.h"

static xuv_scope_t outer = {.data = "outer"}, inner = {.data = "inner"};
static uv_timer_t timer = {.data = "timer"};
static uv_work_t work;
static uv_tcp_t client, accepted;

static void note_end(uv_handle_t *scope) {
  note_status(scope->data, "end", ((xuv_scope_t *)scope)->status);
}

static void open_scope(xuv_scope_t *scope, xuv_scope_t *parent) {
  EXPECT_OK(xuv_scope_init(test_loop(), scope, note_end));
  if (parent)
    EXPECT_OK(xuv_scope_add_handle(parent, HANDLE_OF(scope), NULL));
}

static void add_timer(xuv_scope_t *scope) {
  EXPECT_OK(uv_timer_init(test_loop(), &timer));
  EXPECT_OK(xuv_scope_add_handle(scope, HANDLE_OF(&timer), note_close));
}

static void add(void *request) {
  EXPECT_OK(xuv_scope_add_req(&outer, request));
}

static void end_and_expect(const char *expected) {
  EXPECT_OK(xuv_scope_end(&outer, 0));
  EXPECT_NOTES("");
  AWAIT_NOTES(test_loop(), expected);
}

TEST(the_end_reaches_inner_scopes_and_callbacks_come_from_the_inside_out) {
  open_scope(&outer, NULL);
  open_scope(&inner, &outer);
  add_timer(&inner);
  EXPECT_OK(xuv_scope_end(&outer, UV_EPIPE));
  EXPECT(uv_is_closing(HANDLE_OF(&timer)));
  EXPECT_ERROR(xuv_scope_end(&outer, 0), UV_EALREADY);
  AWAIT_NOTES(loop, "timer:close inner:end:EPIPE outer:end:EPIPE");
}

TEST(members_that_go_by_themselves_leave_the_scope_open) {
  open_scope(&outer, NULL);
  open_scope(&inner, &outer);
  add_timer(&outer);
  EXPECT_OK(uv_queue_work(loop, &work, empty_job, note_work));
  add(&work);
  AWAIT_NOTES(loop, "work:ok");
  CLOSE(&timer, NULL);
  CLOSE(&inner, NULL);
  AWAIT_NOTES(loop, "inner:end:ECANCELED timer:close");
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_ERROR(uv_loop_close(loop), UV_EBUSY);
  end_and_expect("outer:end:ok");
}

static void must_not_be_called(uv_handle_t *handle) {
  FAIL("%s has lost its own callback", (const char *)handle->data);
}

TEST(draining_a_loop_ends_its_scopes_with_their_own_callbacks) {
  EXPECT_OK(uv_timer_init(loop, &timer));
  open_scope(&outer, NULL);
  EXPECT_OK(xuv_scope_add_handle(&outer, HANDLE_OF(&timer), note_close));
  EXPECT_OK(xuv_loop_drain(loop, must_not_be_called));
  EXPECT_NOTES("timer:close outer:end:ECANCELED");
}

TEST(a_deadline_keeps_the_loop_alive_and_can_be_moved_or_removed) {
  EXPECT_OK(xuv_set_clock(loop, XUV_CLOCK_VIRTUAL));
  uint64_t start = uv_now(loop);
  open_scope(&outer, NULL);
  EXPECT_OK(xuv_scope_set_timeout(&outer, 1000));
  EXPECT_OK(xuv_scope_set_timeout(&outer, 0));
  EXPECT(!uv_loop_alive(loop));
  EXPECT_OK(xuv_scope_set_timeout(&outer, 1000));
  EXPECT_OK(xuv_scope_set_timeout(&outer, 5000));
  AWAIT_NOTES(loop, "outer:end:ETIMEDOUT");
  EXPECT_EQ(uv_now(loop) - start, 5000);
}

static void end_on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)stream, (void)buffer;
  if (size > 0)
    EXPECT_OK(xuv_scope_end(&outer, 0));
}

TEST(what_came_in_time_beats_the_deadline_of_a_late_loop) {
  xuv_stream_t ends[2];
  EXPECT_OK(xuv_set_clock(loop, XUV_CLOCK_MANUAL));
  EXPECT_OK(xuv_stream_pair(loop, &ends[0], &ends[1], 64));
  open_scope(&outer, NULL);
  for (int i = 0; i < 2; i++)
    EXPECT_OK(xuv_scope_add_handle(&outer, HANDLE_OF(&ends[i]), NULL));
  EXPECT_OK(xuv_scope_set_timeout(&outer, 10));
  EXPECT_OK(uv_read_start(STREAM_OF(&ends[1]), lend_buffer, end_on_read));
  EXPECT_EQ(uv_try_write(STREAM_OF(&ends[0]), text_buffer("x"), 1), 1);
  EXPECT_OK(xuv_clock_advance(loop, 1000000000));
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES("outer:end:ok");
}

static void run_until_cancelled(uv_work_t *request) {
  EXPECT(!xuv_work_is_cancelled(request));
  gate_pass();
  SLEEP_UNTIL(xuv_work_is_cancelled(request));
}

static void start_endless_job(uv_loop_t *loop) {
  gate_open();
  EXPECT_OK(uv_queue_work(loop, &work, run_until_cancelled, note_work));
  gate_await(1);
}

TEST(a_running_job_learns_of_the_end_and_is_waited_for) {
  open_scope(&outer, NULL);
  start_endless_job(loop);
  add(&work);
  end_and_expect("work:ok outer:end:ok");
}

TEST(a_running_job_learns_of_uv_cancel) {
  start_endless_job(loop);
  EXPECT_ERROR(uv_cancel((uv_req_t *)&work), UV_EBUSY);
  AWAIT_NOTES(loop, "work:ok");
}

static void note_file(uv_fs_t *request) {
  note_status(NULL, "fs", request->result);
  uv_fs_req_cleanup(request);
}

static void note_lookup(uv_getaddrinfo_t *request, int status, struct addrinfo *addresses) {
  note_status(request->data, "lookup", status);
  uv_freeaddrinfo(addresses);
}

static uv_file open_file(void) {
  uv_fs_t request;
  uv_file file = uv_fs_open(NULL, &request, "file", UV_FS_O_CREAT | UV_FS_O_RDWR, 0600, NULL);
  uv_fs_req_cleanup(&request);
  EXPECT_GE(file, 0);
  return file;
}

TEST(queued_jobs_are_cancelled_but_closing_a_file_is_not) {
  uv_fs_t folder, close;
  uv_getaddrinfo_t lookup = {0};
  uv_file file = open_file();
  occupy_pool(loop);
  open_scope(&outer, NULL);
  EXPECT_OK(uv_queue_work(loop, &work, empty_job, note_work));
  EXPECT_OK(uv_fs_mkdir(loop, &folder, "folder", 0700, note_file));
  EXPECT_OK(uv_getaddrinfo(loop, &lookup, note_lookup, "127.0.0.1", NULL, NULL));
  EXPECT_OK(uv_fs_close(loop, &close, file, note_file));
  add(&work), add(&folder), add(&lookup), add(&close);
  end_and_expect("lookup:EAI_CANCELED fs:ECANCELED work:ECANCELED");
  gate_open();
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT(strstr(notes(), "fs:ok outer:end:ok"));
}

TEST(a_deadline_ends_the_wait_for_a_lock) {
  uv_fs_t request;
  uv_file files[] = {open_file(), open_file()};
  EXPECT_OK(xuv_fs_lock(NULL, &request, files[0], XUV_LOCK_EXCLUSIVE, NULL));
  open_scope(&outer, NULL);
  EXPECT_OK(xuv_fs_lock(loop, &request, files[1], XUV_LOCK_EXCLUSIVE, note_file));
  add(&request);
  EXPECT_OK(xuv_scope_set_timeout(&outer, 20));
  AWAIT_NOTES(loop, "fs:ECANCELED outer:end:ETIMEDOUT");
  for (int i = 0; i < 2; i++)
    EXPECT_OK(uv_fs_close(NULL, &request, files[i], NULL));
}

TEST(a_replacement_that_has_not_begun_is_cancelled) {
  uv_fs_t request;
  occupy_pool(loop);
  open_scope(&outer, NULL);
  EXPECT_OK(xuv_fs_replace(loop, &request, "file", text_buffer("new"), 1, 0600, note_file));
  add(&request);
  end_and_expect("fs:ECANCELED outer:end:ok");
  gate_open();
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_ERROR(uv_fs_stat(NULL, &request, "file", NULL), UV_ENOENT);
}

TEST(a_write_that_is_partly_sent_is_cancelled) {
  uv_write_t write = {0};
  tcp_pair(loop, &client, &accepted);
  open_scope(&outer, NULL);
  EXPECT_OK(uv_write(&write, STREAM_OF(&client), bulk_buffer(), 1, note_write));
  add(&write);
  end_and_expect("write:ECANCELED outer:end:ok");
  EXPECT(uv_write_nwritten(&write) > 0 && uv_write_nwritten(&write) < BULK_SIZE);
  close_all(loop);
}

static void keep_question(xuv_lookup_t *lookup, const char *host, const char *service, int family,
                          void *kept) {
  (void)host, (void)service, (void)family;
  *(xuv_lookup_t **)kept = lookup;
}

TEST(a_member_that_is_connecting_does_not_wait_for_the_callers_resolver) {
  xuv_lookup_t *lookup;
  xuv_connect_options_t options = {.family = AF_INET, .resolve = keep_question, .data = &lookup};
  uv_connect_t connect = {0};
  uv_write_t write = {0};
  open_scope(&outer, NULL);
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(xuv_scope_add_handle(&outer, HANDLE_OF(&client), note_close));
  EXPECT_OK(xuv_tcp_connect_with(&connect, &client, "name", "1", &options, note_connect));
  EXPECT_OK(uv_write(&write, STREAM_OF(&client), text_buffer("early"), 1, note_write));
  end_and_expect("connect:ECANCELED write:ECANCELED close outer:end:ok");
  xuv_lookup_answer(lookup, UV_EAI_FAIL, NULL);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
}

static void note_pump(xuv_pump_t *pump, int status) {
  (void)pump;
  note_status(NULL, "pump", status);
}

TEST(requests_on_a_stream_that_stays_open_are_cancelled) {
  xuv_stream_t ends[2];
  uv_write_t stalled = {0}, queued = {.data = "queued"};
  xuv_pump_t pump;
  EXPECT_OK(xuv_stream_pair(loop, &ends[0], &ends[1], 4));
  uv_stream_t *stream = STREAM_OF(&ends[0]);
  open_scope(&outer, NULL);
  EXPECT_OK(uv_write(&stalled, stream, text_buffer("too much"), 1, NULL));
  EXPECT_OK(uv_write(&queued, stream, text_buffer("more"), 1, note_write));
  EXPECT_OK(xuv_pump(&pump, stream, stream, note_pump));
  add(&queued), add(&pump);
  end_and_expect("pump:ECANCELED queued:write:ECANCELED outer:end:ok");
  EXPECT(uv_is_writable(stream));
  close_all(loop);
}

TEST(a_connect_by_name_is_cancelled) {
  uv_connect_t connect = {0};
  open_scope(&outer, NULL);
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(xuv_tcp_connect_name(&connect, &client, "127.0.0.1", "1", note_connect));
  add(&connect);
  end_and_expect("connect:ECANCELED outer:end:ok");
  close_all(loop);
}

TEST(a_member_stream_ends_its_stalled_write_first) {
  uv_write_t write = {0};
  tcp_pair(loop, &client, &accepted);
  open_scope(&outer, NULL);
  EXPECT_OK(xuv_scope_add_handle(&outer, HANDLE_OF(&client), note_close));
  EXPECT_OK(uv_write(&write, STREAM_OF(&client), bulk_buffer(), 1, note_write));
  add(&write);
  end_and_expect("write:ECANCELED close outer:end:ok");
  close_all(loop);
}

TEST(a_filter_and_the_stream_under_it_may_both_be_members) {
  static const xuv_stream_ops_t ops = {.read = xuv_filter_read};
  xuv_stream_t filter = {.data = "filter"};
  tcp_pair(loop, &client, &accepted);
  open_scope(&outer, NULL);
  EXPECT_OK(xuv_scope_add_handle(&outer, HANDLE_OF(&client), note_close));
  EXPECT_OK(xuv_filter_init(&filter, STREAM_OF(&client), &ops));
  EXPECT_OK(xuv_scope_add_handle(&outer, HANDLE_OF(&filter), note_close));
  end_and_expect("close filter:close outer:end:ok");
  close_all(loop);
}

static void hold_on_close(uv_handle_t *handle) {
  EXPECT_OK(xuv_scope_hold(&outer));
  note_close(handle);
}

TEST(the_last_member_can_hold_the_scope_to_clean_up) {
  open_scope(&outer, NULL);
  add_timer(&outer);
  CLOSE(&timer, hold_on_close);
  end_and_expect("timer:close");
  settle(loop);
  EXPECT_NOTES("");
  EXPECT_OK(xuv_scope_release(&outer));
  EXPECT_ERROR(xuv_scope_release(&outer), UV_EINVAL);
  AWAIT_NOTES(loop, "outer:end:ok");
  EXPECT_ERROR(xuv_scope_hold(&outer), UV_ECANCELED);
}

TEST(misuse_is_refused_and_changes_nothing) {
  uv_loop_t other;
  uv_idle_t idle;
  uv_fs_t finished;
  open_scope(&outer, NULL);
  open_scope(&inner, &outer);
  add_timer(&outer);
  EXPECT_ERROR(xuv_scope_add_handle(&inner, HANDLE_OF(&timer), NULL), UV_EBUSY);
  EXPECT_ERROR(xuv_scope_add_handle(&inner, HANDLE_OF(&outer), NULL), UV_ELOOP);
  EXPECT_ERROR(xuv_scope_add_handle(&outer, HANDLE_OF(&outer), NULL), UV_ELOOP);
  EXPECT_OK(uv_loop_init(&other));
  EXPECT_OK(uv_idle_init(&other, &idle));
  EXPECT_ERROR(xuv_scope_add_handle(&outer, HANDLE_OF(&idle), NULL), UV_EINVAL);
  close_all(&other);
  EXPECT_OK(uv_loop_close(&other));
  EXPECT_OK(uv_fs_stat(loop, &finished, ".", NULL));
  EXPECT_ERROR(xuv_scope_add_req(&outer, (uv_req_t *)&finished), UV_EINVAL);
  uv_fs_req_cleanup(&finished);

  EXPECT_OK(xuv_scope_end(&inner, 0));
  EXPECT_OK(uv_idle_init(loop, &idle));
  EXPECT_OK(uv_queue_work(loop, &work, blocked_job, NULL));
  EXPECT_ERROR(xuv_scope_add_handle(&inner, HANDLE_OF(&idle), NULL), UV_ECANCELED);
  EXPECT_ERROR(xuv_scope_add_req(&inner, (uv_req_t *)&work), UV_ECANCELED);
  EXPECT_ERROR(xuv_scope_set_timeout(&inner, 1), UV_ECANCELED);
  AWAIT_NOTES(loop, "inner:end:ok");
  EXPECT(!uv_is_closing(HANDLE_OF(&idle)) && !xuv_work_is_cancelled(&work));
  add(&work);
  EXPECT_ERROR(xuv_scope_add_req(&outer, (uv_req_t *)&work), UV_EBUSY);
  gate_open();
  end_and_expect("timer:close outer:end:ok");
  close_all(loop);
}

static void note_alive(const xuv_alive_t *alive, void *unused) {
  (void)unused;
  note("%s", alive->type);
}

TEST(the_report_of_what_is_alive_shows_a_deadline_and_member_requests) {
  open_scope(&outer, NULL);
  EXPECT_OK(xuv_scope_set_timeout(&outer, 60000));
  start_endless_job(loop);
  add(&work);
  EXPECT_OK(xuv_walk_alive(loop, note_alive, NULL));
  EXPECT_NOTES("scope work");
  end_and_expect("work:ok outer:end:ok");
}

static size_t ended;

static void count_end(uv_handle_t *scope) {
  EXPECT_EQ(((xuv_scope_t *)scope)->status, 7);
  ended++;
}

TEST(depth_costs_no_stack) {
  size_t depth = under_wine() || under_qemu() ? 2000 : 50000;
  xuv_scope_t *chain = calloc(depth, sizeof *chain);
  for (size_t i = 0; i < depth; i++) {
    EXPECT_OK(xuv_scope_init(loop, &chain[i], count_end));
    if (i > 0)
      EXPECT_OK(xuv_scope_add_handle(&chain[i - 1], HANDLE_OF(&chain[i]), NULL));
  }
  EXPECT_OK(xuv_scope_end(chain, 7));
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_EQ(ended, depth);
  free(chain);
}
