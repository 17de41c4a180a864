/* The clients. They are the same for every server, and as light as they can be. */
#include "bench.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
  LONGEST_LIFE = 60,
  BATCH = 128
};

static struct sockaddr_in address;

int load_none(void) {
  socklen_t size = sizeof address;
  address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  int on = 1;
  REQUIRE(setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0);
  REQUIRE(bind(listener, (struct sockaddr *)&address, size) == 0);
  REQUIRE(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
  REQUIRE(listen(listener, SOMAXCONN) == 0);
  return listener;
}

static void fork_client(void (*client)(unsigned connections), unsigned connections, int unwanted) {
  pid_t child = fork();
  REQUIRE(child >= 0);
  if (child > 0)
    return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  alarm(LONGEST_LIFE);
  close(unwanted);
  close(STDOUT_FILENO);
  client(connections);
  _exit(0);
}

static int start(void (*client)(unsigned connections), unsigned connections) {
  int listener = load_none();
  fork_client(client, connections, listener);
  return listener;
}

/* Closing resets it, so that no port is left waiting. The process ends once the server has. */
static int connect_to_server(void) {
  struct linger reset = {.l_onoff = 1};
  int fd = socket(AF_INET, SOCK_STREAM, 0);
  REQUIRE(setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset, sizeof reset) == 0);
  if (connect(fd, (struct sockaddr *)&address, sizeof address) != 0)
    _exit(0);
  return fd;
}

static void echo_client(unsigned connections) {
  char message[MESSAGE_SIZE] = {0};
  int poller = epoll_create1(0);
  for (unsigned i = 0; i < connections; i++) {
    struct epoll_event event = {.events = EPOLLIN, .data.fd = connect_to_server()};
    REQUIRE(epoll_ctl(poller, EPOLL_CTL_ADD, event.data.fd, &event) == 0);
    send(event.data.fd, message, sizeof message, MSG_NOSIGNAL);
  }
  for (;;) {
    struct epoll_event ready[BATCH];
    int count = epoll_wait(poller, ready, BATCH, -1);
    for (int i = 0; i < count; i++) {
      if (recv(ready[i].data.fd, message, sizeof message, 0) <= 0)
        return;
      send(ready[i].data.fd, message, sizeof message, MSG_NOSIGNAL);
    }
  }
}

int load_echo(unsigned connections) {
  return start(echo_client, connections);
}

/* It waits for the server to close each batch, so the backlog never overflows. */
static void connect_client(unsigned connections) {
  for (;;) {
    int fds[BATCH];
    char byte;
    for (unsigned i = 0; i < connections; i++)
      fds[i] = connect_to_server();
    for (unsigned i = 0; i < connections; i++) {
      recv(fds[i], &byte, 1, 0);
      close(fds[i]);
    }
  }
}

int load_connects(void) {
  return start(connect_client, BATCH / 2);
}

void load_connects_to(const struct sockaddr_in *server) {
  address = *server;
  fork_client(connect_client, BATCH / 2, -1);
}

static void idle_client(unsigned connections) {
  for (unsigned i = 0; i < connections; i++)
    connect_to_server();
  pause();
}

int load_idle(unsigned connections) {
  return start(idle_client, connections);
}
