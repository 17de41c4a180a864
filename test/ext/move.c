/* Moving handles between loops, and references to a loop. One thread runs both loops here, so that
 * each step can be seen; move_model.c has threads. */
#include <xuv.h>

#include "network.h"

static uv_loop_t other;
static xuv_move_t move;
static uv_tcp_t client, accepted;
static uv_pipe_t near_end, far_end;

static void note_move(xuv_move_t *request, int status) {
  EXPECT(request->handle->loop == &other && !uv_is_closing(request->handle));
  note_status(NULL, "move", status);
}

static int start_move(void *handle) {
  return xuv_move(&move, handle, &other, note_move);
}

static void await_move(void *handle) {
  EXPECT(uv_is_closing(handle) && uv_loop_alive(test_loop()) && uv_loop_alive(&other));
  while (!notes()[0]) {
    uv_run(test_loop(), UV_RUN_NOWAIT);
    uv_run(&other, UV_RUN_NOWAIT);
  }
  EXPECT_NOTES("move:ok");
}

static void move_over(void *handle) {
  EXPECT_OK(start_move(handle));
  await_move(handle);
}

static void open_other(void) {
  EXPECT_OK(uv_loop_init(&other));
}

static void close_both(void) {
  close_all(test_loop());
  close_all(&other);
  EXPECT_OK(uv_loop_close(&other));
}

static void send_text(void *stream, const char *text) {
  uv_write_t write = {0};
  EXPECT_OK(uv_write(&write, stream, text_buffer(text), 1, note_write));
  AWAIT_NOTES(STREAM_OF(stream)->loop, "write:ok");
}

static void lend_two_bytes(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  lend_buffer(handle, suggested, buffer);
  buffer->len = 2;
}

static void move_on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  note_read(stream, size, buffer);
  if (size > 0)
    EXPECT_OK(start_move(stream));
}

static void expect_move_in_mid_read(void *peer, void *moved) {
  open_other();
  send_text(peer, "abcd");
  EXPECT_OK(uv_read_start(moved, lend_two_bytes, move_on_read));
  RUN_UNTIL(test_loop(), notes()[0]);
  EXPECT_NOTES("read:ab");
  EXPECT_EQ(uv_run(test_loop(), UV_RUN_DEFAULT), 0);
  AWAIT_NOTES(&other, "move:ok");
  EXPECT_OK(uv_read_start(moved, lend_buffer, note_read));
  AWAIT_NOTES(&other, "read:cd");
  send_text(moved, "back");
  EXPECT_OK(uv_read_start(peer, lend_buffer, note_read));
  AWAIT_NOTES(test_loop(), "read:back");
  close_all(test_loop());
  AWAIT_NOTES(&other, "read:EOF");
  close_both();
}

TEST(a_tcp_stream_moves_from_its_read_callback_with_the_rest_unread) {
  tcp_pair(loop, &client, &accepted);
  expect_move_in_mid_read(&client, &accepted);
}

TEST(a_pipe_moves_from_its_read_callback_with_the_rest_unread) {
  pipe_pair(loop, &near_end, &far_end, 0);
  expect_move_in_mid_read(&near_end, &far_end);
}

static void expect_move_while_waiting(void *peer, void *moved) {
  open_other();
  EXPECT_OK(uv_read_start(moved, lend_buffer, note_read));
  settle(test_loop());
  move_over(moved);
  EXPECT(!uv_is_active(moved));
  EXPECT_OK(uv_read_start(moved, lend_buffer, note_read));
  settle(&other);
  send_text(peer, "late");
  AWAIT_NOTES(&other, "read:late");
  close_both();
}

TEST(a_tcp_stream_that_waits_for_input_moves) {
  tcp_pair(loop, &client, &accepted);
  expect_move_while_waiting(&client, &accepted);
}

TEST(a_blocking_pipe_that_waits_for_input_moves) {
  uv_file ends[2];
  EXPECT_OK(uv_pipe(ends, 0, 0));
  EXPECT_OK(uv_pipe_init(loop, &far_end, 0));
  EXPECT_OK(uv_pipe_open(&far_end, ends[0]));
  EXPECT_OK(uv_pipe_init(loop, &near_end, 0));
  EXPECT_OK(uv_pipe_open(&near_end, ends[1]));
  expect_move_while_waiting(&near_end, &far_end);
}

TEST(an_ipc_pipe_takes_along_the_handle_that_it_has_received) {
  uv_write_t write;
  uv_tcp_t received;
  open_other();
  tcp_pair(loop, &client, &accepted);
  pipe_pair(loop, &near_end, &far_end, 1);
  EXPECT_OK(
      uv_write2(&write, STREAM_OF(&near_end), text_buffer("x"), 1, STREAM_OF(&accepted), NULL));
  EXPECT_OK(uv_read_start(STREAM_OF(&far_end), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:x");
  move_over(&far_end);
  EXPECT_OK(uv_tcp_init(&other, &received));
  EXPECT_OK(uv_accept(STREAM_OF(&far_end), STREAM_OF(&received)));
  close_both();
}

TEST(a_udp_handle_moves_with_its_datagrams) {
  uv_udp_t sender, receiver = {0};
  open_other();
  udp_bound(loop, &sender);
  int port = udp_bound(loop, &receiver);
  EXPECT_OK(uv_udp_recv_start(&receiver, lend_buffer, note_receive));
  settle(loop);
  EXPECT_EQ(uv_udp_try_send(&sender, text_buffer("one"), 1, loopback(port)), 3);
  move_over(&receiver);
  EXPECT_EQ(uv_udp_try_send(&sender, text_buffer("two"), 1, loopback(port)), 3);
  EXPECT_OK(uv_udp_recv_start(&receiver, lend_buffer, note_receive));
  AWAIT_NOTES(&other, "receive:one receive:two");
  close_both();
}

static void note_run(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                     const struct sockaddr *from, const xuv_udp_info_t *info, unsigned flags) {
  (void)udp, (void)from, (void)flags;
  for (ssize_t at = 0; at < size; at += info->segment_size)
    note("%.*s", (int)info->segment_size, buffer->base + at);
}

TEST(a_udp_handle_that_coalesces_moves_with_its_runs) {
  uv_udp_t sender, receiver;
  open_other();
  udp_bound(loop, &sender);
  int port = udp_bound(loop, &receiver);
  EXPECT_OK(xuv_udp_recv_start(&receiver, lend_buffer, note_run, XUV_UDP_COALESCE));
  EXPECT_OK(uv_udp_recv_stop(&receiver));
  xuv_udp_info_t info = {.segment_size = 3};
  EXPECT_EQ(xuv_udp_try_send(&sender, text_buffer("onetwo"), 1, loopback(port), &info), 6);
  move_over(&receiver);
  EXPECT_ERROR(uv_udp_recv_start(&receiver, lend_buffer, note_receive), UV_EINVAL);
  EXPECT_OK(xuv_udp_recv_start(&receiver, lend_buffer, note_run, XUV_UDP_COALESCE));
  AWAIT_NOTES(&other, "one two");
  close_both();
}

TEST(a_receiver_of_runs_moves_whatever_its_handle_says_of_batches) {
  uv_udp_t receiver;
  open_other();
  EXPECT_OK(uv_udp_init_ex(loop, &receiver, UV_UDP_RECVMMSG));
  EXPECT_OK(uv_udp_bind(&receiver, loopback(0), 0));
  EXPECT_OK(xuv_udp_recv_start(&receiver, lend_buffer, note_run, 0));
  move_over(&receiver);
  close_both();
}

static void move_on_write(uv_write_t *write, int status) {
  EXPECT_ERROR(status, UV_ECANCELED);
  EXPECT_OK(start_move(write->handle));
}

TEST(a_pause_that_chaos_has_made_does_not_hinder_a_move) {
  for (uint64_t seed = 1; seed <= 8; seed++) {
    uv_write_t write;
    open_other();
    tcp_pair(loop, &client, &accepted);
    EXPECT_OK(xuv_chaos_start(loop, seed));
    EXPECT_OK(uv_write(&write, STREAM_OF(&client), bulk_buffer(), 1, move_on_write));
    EXPECT_OK(uv_cancel((uv_req_t *)&write));
    RUN_UNTIL(loop, uv_is_closing(HANDLE_OF(&client)));
    uv_run(loop, UV_RUN_DEFAULT);
    AWAIT_NOTES(&other, "move:ok");
    close_both();
  }
}

TEST(a_stream_moves_once_its_stalled_write_has_been_cancelled) {
  uv_write_t write = {0};
  open_other();
  tcp_pair(loop, &client, &accepted);
  EXPECT_OK(uv_write(&write, STREAM_OF(&client), bulk_buffer(), 1, note_write));
  EXPECT_OK(uv_cancel((uv_req_t *)&write));
  AWAIT_NOTES(loop, "write:ECANCELED");
  move_over(&client);
  size_t sent = uv_write_nwritten(&write);
  uv_buf_t rest = uv_buf_init(bulk_buffer()->base + sent, (unsigned)(BULK_SIZE - sent));
  EXPECT_OK(uv_write(&write, STREAM_OF(&client), &rest, 1, NULL));
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, bulk_read));
  while (bulk_received() < BULK_SIZE) {
    uv_run(&other, UV_RUN_NOWAIT);
    uv_run(loop, UV_RUN_NOWAIT);
  }
  close_both();
}

static void note_timeout(uv_stream_t *stream) {
  note("timeout:%s", stream->loop == &other ? "other" : "first");
}

TEST(timeouts_go_along_and_the_scope_stays_behind) {
  xuv_scope_t scope = {.data = "scope"};
  open_other();
  tcp_pair(loop, &client, &accepted);
  EXPECT_OK(xuv_set_clock(&other, XUV_CLOCK_MANUAL));
  EXPECT_OK(xuv_scope_init(loop, &scope, note_close));
  EXPECT_OK(xuv_scope_add_handle(&scope, HANDLE_OF(&accepted), note_close));
  EXPECT_OK(xuv_stream_set_read_timeout(STREAM_OF(&accepted), 60000, note_timeout));
  move_over(&accepted);
  EXPECT_OK(xuv_scope_end(&scope, 0));
  AWAIT_NOTES(loop, "scope:close");
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, note_read));
  EXPECT_OK(xuv_clock_advance(&other, UINT64_C(60000000000)));
  AWAIT_NOTES(&other, "timeout:other");
  close_both();
}

TEST(the_old_loop_can_be_drained_and_closed_before_the_handle_arrives) {
  uv_loop_t first;
  open_other();
  EXPECT_OK(uv_loop_init(&first));
  tcp_pair(&first, &client, &accepted);
  EXPECT_OK(start_move(&accepted));
  EXPECT_ERROR(uv_loop_close(&other), UV_EBUSY);
  EXPECT_OK(xuv_loop_drain(&first, NULL));
  EXPECT_OK(uv_loop_close(&first));
  AWAIT_NOTES(&other, "move:ok");
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, note_read));
  AWAIT_NOTES(&other, "read:EOF");
  close_both();
}

TEST(a_stream_with_a_write_in_flight_is_refused_and_carries_on) {
  uv_write_t write = {0};
  open_other();
  tcp_pair(loop, &client, &accepted);
  EXPECT_OK(uv_read_start(STREAM_OF(&client), lend_buffer, note_read));
  EXPECT_OK(uv_write(&write, STREAM_OF(&client), bulk_buffer(), 1, note_write));
  EXPECT_ERROR(start_move(&client), UV_EBUSY);
  EXPECT(uv_is_active(HANDLE_OF(&client)) && !uv_loop_alive(&other));
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, bulk_read));
  AWAIT_NOTES(loop, "write:ok");
  move_over(&client);
  RUN_UNTIL(loop, bulk_received() == BULK_SIZE);
  close_both();
}

TEST(what_cannot_move_is_refused) {
  static const xuv_stream_ops_t ops = {.read = xuv_filter_read};
  uv_tcp_t listener;
  uv_udp_t udp;
  xuv_pump_t pump;
  xuv_stream_t filter;
  open_other();
  tcp_pair(loop, &client, &accepted);
  pipe_pair(loop, &near_end, &far_end, 0);
  tcp_listener(loop, &listener, NULL);
  EXPECT_ERROR(start_move(&listener), UV_ENOTCONN);
  EXPECT_OK(uv_udp_init(loop, &udp));
  EXPECT_ERROR(start_move(&udp), UV_ENOTCONN);
  EXPECT_OK(xuv_pump(&pump, STREAM_OF(&client), STREAM_OF(&near_end), NULL));
  EXPECT_ERROR(start_move(&client), UV_EBUSY);
  EXPECT_ERROR(start_move(&near_end), UV_EBUSY);
  EXPECT_OK(xuv_filter_init(&filter, STREAM_OF(&accepted), &ops));
  EXPECT_ERROR(start_move(&accepted), UV_EBUSY);
  EXPECT_ERROR(start_move(&filter), UV_ENOTSUP);
  EXPECT_ERROR(xuv_move(&move, HANDLE_OF(&far_end), &other, NULL), UV_EINVAL);
  EXPECT_OK(start_move(&far_end));
  EXPECT_ERROR(start_move(&far_end), UV_EINVAL);
  EXPECT_ERROR(uv_read_start(STREAM_OF(&far_end), lend_buffer, note_read), UV_EINVAL);
  await_move(&far_end);
  close_both();
}

TEST(references_are_counted) {
  EXPECT_ERROR(xuv_loop_unref(loop), UV_EINVAL);
  EXPECT_OK(xuv_loop_ref(loop));
  EXPECT_OK(xuv_loop_ref(loop));
  EXPECT_OK(xuv_loop_unref(loop));
  EXPECT(uv_run(loop, UV_RUN_NOWAIT));
  EXPECT_ERROR(uv_loop_close(loop), UV_EBUSY);
  EXPECT_OK(xuv_loop_unref(loop));
  EXPECT_OK(xuv_loop_ref(loop)); /* before the loop has heard of the last */
  EXPECT(uv_run(loop, UV_RUN_NOWAIT));
  EXPECT_OK(xuv_loop_unref(loop));
  EXPECT_ERROR(xuv_loop_unref(loop), UV_EINVAL);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
}

static int posts;

static void count_post(xuv_task_t *task) {
  posts++;
  free(task);
}

static void post_and_let_go(void *loop) {
  EXPECT_OK(xuv_post(loop, calloc(1, sizeof(xuv_task_t)), count_post));
  EXPECT_OK(xuv_loop_unref(loop));
}

TEST(a_loop_waits_for_the_posts_of_its_holders_and_can_then_be_freed_at_once) {
  for (int round = 1; round <= 50; round++) {
    uv_thread_t threads[2];
    uv_loop_t *held = malloc(sizeof *held);
    EXPECT_OK(uv_loop_init(held));
    for (int i = 0; i < 2; i++) {
      EXPECT_OK(xuv_loop_ref(held));
      EXPECT_OK(uv_thread_create(&threads[i], post_and_let_go, held));
    }
    EXPECT_EQ(uv_run(held, UV_RUN_DEFAULT), 0);
    EXPECT_EQ(posts, 2 * round);
    EXPECT_OK(uv_loop_close(held));
    free(held);
    for (int i = 0; i < 2; i++)
      EXPECT_OK(uv_thread_join(&threads[i]));
  }
}
