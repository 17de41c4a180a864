/* A process at its real limit of descriptors. */
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "network.h"

enum {
  LIMIT = 64
};

static int held[LIMIT];
static int held_count;

/* Takes every descriptor but `left_free`, and gives how many that was. */
static int leave_free(int left_free) {
  struct rlimit limit;
  EXPECT_OK(getrlimit(RLIMIT_NOFILE, &limit));
  EXPECT_OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){LIMIT, limit.rlim_max}));
  for (int fd; (fd = open("/dev/null", O_RDONLY)) >= 0;)
    held[held_count++] = fd;
  while (left_free-- > 0)
    EXPECT_OK(close(held[--held_count]));
  return held_count;
}

static void release_all(void) {
  while (held_count > 0)
    EXPECT_OK(close(held[--held_count]));
}

TEST_BARE(a_loop_with_few_descriptors_opens_or_is_refused_and_leaks_none) {
  int available = leave_free(0);
  int error = 0;
  for (int left_free = 0; left_free <= 8; left_free++) {
    uv_loop_t loop;
    release_all();
    leave_free(left_free);
    error = uv_loop_init(&loop);
    EXPECT_ERROR(error ? error : uv_loop_close(&loop), error || left_free == 0 ? UV_EMFILE : 0);
    EXPECT_EQ(leave_free(0), available);
  }
  EXPECT_OK(error);
  release_all();
}

static uv_tcp_t accepted[3];
static size_t served;

static void serve(uv_stream_t *server, int status) {
  EXPECT_OK(status);
  EXPECT_OK(uv_tcp_init(server->loop, &accepted[served]));
  EXPECT_OK(uv_accept(server, STREAM_OF(&accepted[served++])));
}

TEST(clients_wait_without_a_spin_until_descriptors_return) {
  uv_tcp_t server;
  int clients[COUNT_OF(accepted)];
  int port = tcp_listener(loop, &server, serve);
  for (size_t i = 0; i < COUNT_OF(clients); i++) {
    clients[i] = socket(AF_INET, SOCK_STREAM, 0);
    EXPECT_OK(connect(clients[i], loopback(port), sizeof(struct sockaddr_in)));
  }
  leave_free(0);
  EXPECT_LE(run_for(loop, 100), 20);
  EXPECT_EQ(served, 0);
  leave_free(1);
  RUN_UNTIL(loop, served == 1);
  release_all();
  RUN_UNTIL(loop, served == COUNT_OF(accepted));
  for (size_t i = 0; i < COUNT_OF(clients); i++)
    close_socket(clients[i]);
  close_all(loop);
}

TEST(a_handle_that_cannot_be_received_costs_none_of_the_bytes) {
  uv_pipe_t sender, receiver;
  uv_tcp_t sent_handle;
  uv_write_t request = {0};
  SKIP_IF(under_qemu(), "qemu does not pass on a control message that was cut");
  tcp_listener(loop, &sent_handle, note_connection);
  pipe_pair(loop, &sender, &receiver, 1);
  EXPECT_OK(uv_write2(&request, STREAM_OF(&sender), text_buffer("text"), 1, STREAM_OF(&sent_handle),
                      NULL));
  EXPECT_OK(uv_read_start(STREAM_OF(&receiver), lend_buffer, note_read));
  leave_free(0);
  AWAIT_NOTES(loop, "read:text");
  EXPECT_EQ(uv_pipe_pending_count(&receiver), 0);
  release_all();
  close_all(loop);
}
