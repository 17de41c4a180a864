/* A server with a thread and a loop for each core. The loops share nothing but a port, over whose
 * listeners the kernel spreads the connections. macOS and Windows cannot do that, so they get one
 * loop; workers.c shows the way there. */

#include "greeter.h"

#include <signal.h>

struct core {
  uv_thread_t thread;
  uv_loop_t loop;
  uv_tcp_t listener;
  uv_signal_t interrupt;
  char greeting[32];
};

static void on_connection(uv_stream_t *listener, int status) {
  struct core *core = listener->loop->data;
  if (status == 0)
    greet(listener, core->greeting);
}

/* A signal goes to every loop that watches for it. */
static void on_interrupt(uv_signal_t *handle, int number) {
  (void)number;
  uv_stop(handle->loop);
}

static void run_core(void *argument) {
  struct core *core = argument;
  uv_run(&core->loop, UV_RUN_DEFAULT);
  MUST(xuv_loop_drain(&core->loop, free_client)); /* Only clients have `data` to free. */
  MUST(uv_loop_close(&core->loop));
}

/* Fills in the port of `address` if it is 0. Says whether other loops can share it. */
static bool prepare_core(struct core *core, int number, struct sockaddr_in *address) {
  struct sockaddr *any = (struct sockaddr *)address;
  int size = sizeof *address;
  snprintf(core->greeting, sizeof core->greeting, "Hello from loop %d\n", number);
  MUST(uv_loop_init(&core->loop));
  core->loop.data = core;
  MUST(uv_signal_init(&core->loop, &core->interrupt));
  MUST(uv_signal_start(&core->interrupt, on_interrupt, SIGINT));
  MUST(uv_tcp_init(&core->loop, &core->listener));
  int error = uv_tcp_bind(&core->listener, any, UV_TCP_REUSEPORT);
  must(error == UV_ENOTSUP ? uv_tcp_bind(&core->listener, any, 0) : error, "cannot listen");
  must(uv_listen((uv_stream_t *)&core->listener, SOMAXCONN, on_connection), "cannot listen");
  MUST(uv_tcp_getsockname(&core->listener, any, &size));
  return error == 0;
}

int main(int argc, char **argv) {
  int port = argc > 1 ? number_between(argv[1], 0, 65535) : 7000;
  int count = argc > 2 ? number_between(argv[2], 1, 1024) : (int)uv_available_parallelism();
  if (argc > 3 || port < 0 || count < 1)
    return usage("loop_per_core [PORT [LOOPS]]");

  struct sockaddr_in address;
  struct core *cores = allocate((size_t)count * sizeof *cores);
  MUST(uv_ip4_addr("127.0.0.1", port, &address));
  for (int i = 0; i < count; i++)
    if (!prepare_core(&cores[i], i + 1, &address))
      count = 1;
  printf("Loops: %d. ", count);
  print_port(ntohs(address.sin_port));

  /* From here on, only its own thread touches a loop. */
  for (int i = 0; i < count; i++)
    MUST(uv_thread_create(&cores[i].thread, run_core, &cores[i]));
  for (int i = 0; i < count; i++)
    MUST(uv_thread_join(&cores[i].thread));
  free(cores);
  return 0;
}
