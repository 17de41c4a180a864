/* Scopes, and moving handles to another loop. Windows sweeps these too. */
#include <xuv.h>

#include "gate.h"
#include "network.h"
#include "scenario.h"

static bool is_over;

static void on_over(uv_handle_t *scope) {
  (void)scope;
  is_over = true;
}

static void on_worked(uv_work_t *work, int status) {
  complete_request(work, status == UV_ECANCELED ? 0 : status, "a job");
}

/* Its errors are the business of the scenario for names. */
static void on_lookup(uv_getaddrinfo_t *lookup, int status, struct addrinfo *addresses) {
  EXPECT_EQ(status == 0, addresses != NULL);
  uv_freeaddrinfo(addresses);
  complete_request(lookup, 0, "a lookup");
}

SCENARIO(scopes) {
  static const struct addrinfo numeric = {.ai_flags = AI_NUMERICHOST};
  static xuv_scope_t outer, inner;
  static uv_timer_t timers[6]; /* enough for the table of members to grow */
  static uv_work_t work;
  static uv_getaddrinfo_t lookup;
  is_over = false;
  allow_error(UV_ENOMEM); /* for a pool that cannot be made */
  faults_begin();
  TRY(xuv_scope_init(loop, &outer, on_over));
  TRY(xuv_scope_init(loop, &inner, NULL));
  TRY(xuv_scope_add_handle(&outer, HANDLE_OF(&inner), NULL));
  for (size_t i = 0; i < COUNT_OF(timers); i++) {
    EXPECT_OK(uv_timer_init(loop, &timers[i]));
    TRY(xuv_scope_add_handle(&inner, HANDLE_OF(&timers[i]), NULL));
  }
  TRY(REQUEST(&work, uv_queue_work(loop, &work, empty_job, on_worked)));
  EXPECT_OK(xuv_scope_add_req(&inner, (uv_req_t *)&work));
  if (!on_windows()) { /* whose sweep would take a second worker for a leak */
    TRY(REQUEST(&lookup, uv_getaddrinfo(loop, &lookup, on_lookup, "127.0.0.1", NULL, &numeric)));
    EXPECT_OK(xuv_scope_add_req(&outer, (uv_req_t *)&lookup));
  }
  EXPECT_OK(xuv_scope_set_timeout(&outer, 1));
  AWAIT(is_over);
  for (size_t i = 0; i < COUNT_OF(timers); i++)
    EXPECT(uv_is_closing(HANDLE_OF(&timers[i])));
}

/* Moving */

static uv_loop_t other;
static bool has_arrived;
static int arrival_status;

static void on_arrived(xuv_move_t *move, int status) {
  (void)move;
  has_arrived = true;
  arrival_status = arrival_status ? arrival_status : status;
}

static void close_other(void) {
  EXPECT_OK(uv_loop_close(&other));
}

/* The scenario can be abandoned only while its handles are on its own loop. */
static void move_there_and_back(uv_loop_t *loop, void *handle) {
  xuv_move_t move;
  arrival_status = 0;
  for (int leg = 0; leg < 2 && !arrival_status; leg++) {
    has_arrived = false;
    EXPECT_OK(xuv_move(&move, handle, leg == 0 ? &other : loop, on_arrived));
    while (!has_arrived) {
      uv_run(loop, UV_RUN_NOWAIT);
      uv_run(&other, UV_RUN_NOWAIT);
    }
  }
  close_all(&other);
  MUST(arrival_status);
}

static void open_other(void) {
  EXPECT_OK(uv_loop_init(&other));
  at_end(close_other);
}

static void talk_across_a_move(uv_loop_t *loop, void *from, void *to) {
  static struct inbox inbox;
  static uv_write_t write;
  uv_buf_t text = text_part(0, TEXT_SIZE);
  open_other();
  faults_begin();
  TRY(start_reading(to, &inbox));
  move_there_and_back(loop, to);
  TRY(REQUEST(&write, uv_write(&write, from, &text, 1, on_write)));
  await_requests();
  move_there_and_back(loop, to);
  TRY(start_reading(to, &inbox));
  await_text(&inbox, TEXT_SIZE);
}

SCENARIO(moves_of_tcp) {
  static uv_tcp_t ends[2];
  tcp_pair(loop, &ends[0], &ends[1]);
  talk_across_a_move(loop, &ends[0], &ends[1]);
}

SCENARIO(moves_of_pipes) {
  static uv_pipe_t ends[2];
  pipe_pair(loop, &ends[0], &ends[1], 0);
  talk_across_a_move(loop, &ends[0], &ends[1]);
}

static bool has_datagram;

static void on_datagram(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                        const struct sockaddr *from, unsigned flags) {
  (void)udp, (void)buffer, (void)from, (void)flags;
  has_datagram |= observe(size, "a receive") && size == TEXT_SIZE;
}

SCENARIO(moves_of_udp) {
  static uv_udp_t udp;
  uv_buf_t text = text_part(0, TEXT_SIZE);
  int port = udp_bound(loop, &udp);
  EXPECT_EQ(uv_udp_try_send(&udp, &text, 1, loopback(port)), TEXT_SIZE);
  has_datagram = false;
  open_other();
  faults_begin();
  TRY(uv_udp_recv_start(&udp, lend_buffer, on_datagram));
  move_there_and_back(loop, &udp);
  TRY(uv_udp_recv_start(&udp, lend_buffer, on_datagram));
  AWAIT(has_datagram);
}
