/* Poll handles, on sockets. */
#include "network.h"

static uv_os_sock_t ends[2];
static uv_poll_t watcher, other;

static void note_poll(uv_poll_t *poll, int status, int events) {
  if (status != 0)
    note_status(poll->data, "poll", status);
  else
    note("poll:%s%s%s%s", events & UV_READABLE ? "r" : "", events & UV_WRITABLE ? "w" : "",
         events & UV_DISCONNECT ? "d" : "", events & UV_PRIORITIZED ? "p" : "");
}

static void watch(uv_loop_t *loop, int events, uv_poll_cb cb) {
  EXPECT_OK(uv_socketpair(SOCK_STREAM, 0, ends, 0, 0));
  EXPECT_OK(uv_poll_init_socket(loop, &watcher, ends[0]));
  EXPECT_OK(uv_poll_start(&watcher, events, cb));
}

static void send_byte(uv_os_sock_t socket) {
  EXPECT_EQ(send(socket, "x", 1, 0), 1);
}

TEST(readiness_is_reported_for_as_long_as_it_lasts) {
  char byte;
  watch(loop, UV_READABLE, note_poll);
  settle(loop);
  EXPECT_NOTES("");
  send_byte(ends[1]);
  AWAIT_NOTES(loop, "poll:r poll:r poll:r");
  EXPECT_EQ(recv(ends[0], &byte, 1, 0), 1);
  if (!on_windows()) {
    settle(loop);
    EXPECT_NOTES("");
  }
  close_all(loop);
}

TEST(the_socket_is_made_non_blocking_and_outlives_the_handle) {
  uv_os_fd_t descriptor;
  char byte;
  watch(loop, UV_READABLE, note_poll);
  EXPECT_EQ(recv(ends[0], &byte, 1, 0), -1);
  EXPECT_OK(uv_fileno(HANDLE_OF(&watcher), &descriptor));
  EXPECT_EQ((intptr_t)descriptor, ends[0]);
  close_all(loop);
  send_byte(ends[0]);
  close_socket(ends[0]);
}

TEST(a_second_start_replaces_the_events) {
  watch(loop, UV_WRITABLE, note_poll);
  send_byte(ends[1]);
  AWAIT_NOTES(loop, "poll:w");
  EXPECT_OK(uv_poll_start(&watcher, UV_READABLE, note_poll));
  AWAIT_NOTES(loop, "poll:r");
  close_all(loop);
}

TEST(stop_and_an_empty_mask_end_the_callbacks) {
  watch(loop, UV_WRITABLE, note_poll);
  EXPECT(uv_is_active(HANDLE_OF(&watcher)));
  EXPECT_OK(uv_poll_stop(&watcher));
  EXPECT_OK(uv_poll_stop(&watcher));
  EXPECT(!uv_loop_alive(loop));
  EXPECT_OK(uv_poll_start(&watcher, UV_WRITABLE, note_poll));
  AWAIT_NOTES(loop, "poll:w");
  EXPECT_OK(uv_poll_start(&watcher, 0, note_poll));
  EXPECT(!uv_is_active(HANDLE_OF(&watcher)));
  run_for(loop, 2);
  EXPECT_NOTES("");
  close_all(loop);
}

TEST(a_peer_that_shuts_down_is_a_disconnect) {
  watch(loop, UV_DISCONNECT, note_poll);
  EXPECT_EQ(shutdown(ends[1], 1 /* the sending side */), 0);
  AWAIT_NOTES(loop, "poll:d");
  close_all(loop);
}

TEST(the_end_of_the_stream_is_readable) {
  watch(loop, UV_READABLE, note_poll);
  close_socket(ends[1]);
  AWAIT_NOTES(loop, "poll:r");
  close_all(loop);
}

static void close_both(uv_poll_t *poll, int status, int events) {
  note_poll(poll, status, events);
  CLOSE(&watcher, NULL);
  CLOSE(&other, NULL);
  close_socket(ends[0]);
  close_socket(ends[1]);
}

TEST(closing_drops_an_event_of_the_same_batch) {
  watch(loop, UV_WRITABLE, close_both);
  EXPECT_OK(uv_poll_init_socket(loop, &other, ends[1]));
  EXPECT_OK(uv_poll_start(&other, UV_WRITABLE, close_both));
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("poll:w");
}

#ifndef _WIN32
#  include <fcntl.h>
#  include <unistd.h>

static void restart_the_other(uv_poll_t *poll, int status, int events) {
  note_poll(poll, status, events);
  EXPECT_OK(uv_poll_stop(poll));
  EXPECT_OK(uv_poll_start(poll == &watcher ? &other : &watcher, UV_WRITABLE, note_poll));
}

TEST(a_restart_puts_off_an_event_of_the_same_batch) {
  SKIP_IF(on_windows(), "each socket's readiness completes on its own");
  watch(loop, UV_WRITABLE, restart_the_other);
  EXPECT_OK(uv_poll_init_socket(loop, &other, ends[1]));
  EXPECT_OK(uv_poll_start(&other, UV_WRITABLE, restart_the_other));
  uv_run(loop, UV_RUN_ONCE);
  EXPECT_NOTES("poll:w");
  AWAIT_NOTES(loop, "poll:w");
  close_all(loop);
}

TEST(events_that_are_ready_together_come_in_one_callback) {
  watch(loop, UV_READABLE | UV_WRITABLE, note_poll);
  send_byte(ends[1]);
  uv_run(loop, UV_RUN_ONCE);
  /* kqueue has a filter for each direction. */
  EXPECT(strcmp(notes(), "poll:rw") == 0 || strlen(notes()) == strlen("poll:r poll:w"));
  close_all(loop);
}

TEST(a_descriptor_has_one_active_watcher) {
  watch(loop, UV_READABLE, note_poll);
  EXPECT_ERROR(uv_poll_init(loop, &other, ends[0]), UV_EEXIST);
  EXPECT_OK(uv_poll_stop(&watcher));
  EXPECT_OK(uv_poll_init(loop, &other, ends[0]));
  EXPECT_OK(uv_poll_start(&other, UV_WRITABLE, note_poll));
  EXPECT_ERROR(uv_poll_start(&watcher, UV_READABLE, note_poll), UV_EEXIST);
  AWAIT_NOTES(loop, "poll:w");
  close_all(loop);
}

TEST(a_bad_descriptor_is_refused) {
  EXPECT_ERROR(uv_poll_init(loop, &watcher, 900), UV_EBADF);
  EXPECT_ERROR(uv_poll_init(loop, &watcher, -1), UV_EBADF);
}

#  ifdef TEST_ON_EPOLL
TEST(a_regular_file_is_refused) {
  int file = open("file", O_CREAT | O_RDWR, 0600);
  EXPECT_ERROR(uv_poll_init(loop, &watcher, file), UV_EPERM);
  EXPECT(!(fcntl(file, F_GETFL) & O_NONBLOCK));
}

TEST(an_error_on_the_descriptor_stops_the_handle) {
  EXPECT_EQ(pipe(ends), 0);
  EXPECT_OK(uv_poll_init(loop, &watcher, ends[1]));
  EXPECT_OK(uv_poll_start(&watcher, UV_WRITABLE, note_poll));
  close(ends[0]);
  AWAIT_NOTES(loop, "poll:EBADF");
  EXPECT(!uv_is_active(HANDLE_OF(&watcher)));
  close_all(loop);
}

TEST(a_hang_up_is_every_event_only_when_nothing_else_is_ready) {
  int fds[2];
  char byte;
  EXPECT_OK(uv_pipe(fds, 0, 0));
  EXPECT_EQ(write(fds[1], "x", 1), 1);
  close(fds[1]);
  EXPECT_OK(uv_poll_init(loop, &watcher, fds[0]));
  EXPECT_OK(uv_poll_start(&watcher, UV_READABLE | UV_DISCONNECT | UV_PRIORITIZED, note_poll));
  AWAIT_NOTES(loop, "poll:r");
  EXPECT_EQ(read(fds[0], &byte, 1), 1);
  AWAIT_NOTES(loop, "poll:rdp");
  close_all(loop);
}

TEST(urgent_data_is_prioritized) {
  uv_tcp_t near, far;
  uv_os_fd_t descriptor;
  tcp_pair(loop, &near, &far);
  EXPECT_OK(uv_fileno(HANDLE_OF(&far), &descriptor));
  EXPECT_OK(uv_poll_init(loop, &watcher, dup(descriptor)));
  EXPECT_OK(uv_poll_start(&watcher, UV_PRIORITIZED, note_poll));
  EXPECT_OK(uv_fileno(HANDLE_OF(&near), &descriptor));
  EXPECT_EQ(send(descriptor, "!", 1, MSG_OOB), 1);
  AWAIT_NOTES(loop, "poll:p");
  close_all(loop);
}
#  endif

TEST(a_duplicate_of_a_closed_descriptor_does_not_wake_the_loop) {
  watch(loop, UV_WRITABLE, note_poll);
  AWAIT_NOTES(loop, "poll:w");
  EXPECT_GE(dup(ends[0]), 0);
  CLOSE(&watcher, NULL);
  close(ends[0]);
  EXPECT_LE(run_for(loop, 20), 3);
}

TEST(a_reused_descriptor_number_is_watched_afresh) {
  for (int round = 0; round < 3; round++) {
    watch(loop, UV_WRITABLE, note_poll);
    AWAIT_NOTES(loop, "poll:w");
    close_all(loop);
    close(ends[0]);
    close(ends[1]);
  }
}

TEST(closing_a_watched_descriptor_is_an_error_at_most) {
  DIFFERS("poll-closed-descriptor");
  for (int registered = 0; registered < 2; registered++) {
    watch(loop, UV_READABLE, note_poll);
    if (registered)
      settle(loop);
    close(ends[0]);
    EXPECT_LE(run_for(loop, 5), 3);
    int status = uv_poll_start(&watcher, UV_WRITABLE, note_poll);
    EXPECT(status == 0 || status == UV_EBADF);
    EXPECT_LE(run_for(loop, 5), 3);
    EXPECT(!strstr(notes(), ":r") && !strstr(notes(), ":w"));
    close_all(loop);
  }
}
#endif
