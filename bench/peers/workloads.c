/* The workloads of uv/ that libev, libevent and a bare epoll loop can do too. */
#include "reactor.h"

#include <sys/socket.h>
#include <unistd.h>

static void on_message(int fd) {
  static char bytes[65536];
  ssize_t size = recv(fd, bytes, sizeof bytes, 0);
  REQUIRE(size > 0 && send(fd, bytes, (size_t)size, MSG_NOSIGNAL) == size);
  if (!bench_count(64))
    bench_finish();
}

static void on_echo_client(int listener) {
  reactor_watch(accept4(listener, NULL, NULL, SOCK_NONBLOCK), on_message);
  bench_start();
}

static void on_short_lived_client(int listener) {
  REQUIRE(close(accept4(listener, NULL, NULL, SOCK_NONBLOCK)) == 0);
  if (!bench_count(16))
    bench_finish();
}

static _Noreturn void serve(int listener, void (*on_client)(int listener)) {
  reactor_watch(listener, on_client);
  bench_start();
  for (;;)
    reactor_run_once(true);
}

static void echo(unsigned connections) {
  serve(load_echo(connections), on_echo_client);
}

static void accepts(unsigned unused) {
  (void)unused;
  serve(load_connects(), on_short_lived_client);
}

static void empty_iteration(unsigned unused) {
  (void)unused;
  reactor_watch(load_none(), on_short_lived_client);
  bench_start();
  while (bench_count(1024))
    reactor_run_once(false);
  bench_finish();
}

int main(int argc, char **argv) {
  static const struct workload workloads[] = {
#ifdef HAS_TIMERS
      {"timer_restart", timer_restart},
      {"timer_turns", timer_turns},
      {"timer_shuffle", timer_shuffle},
      {"timer_fire", timer_fire},
#endif
      {"empty_iteration", empty_iteration},
      {"echo", echo},
      {"accepts", accepts},
      {0},
  };
  reactor_open();
  return bench_main(argc, argv, workloads);
}
