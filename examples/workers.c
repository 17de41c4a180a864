/* One process accepts connections and passes their sockets, over IPC pipes, to worker processes in
 * turn. A worker that dies is replaced. When the parent goes, each worker finishes with the
 * clients it has and then exits. */

#include "greeter.h"

enum {
  MAX_WORKERS = 256,
  RESTART_DELAY_MS = 200 /* So that a worker which fails at once does not make the parent spin. */
};

/* In a worker */

static char greeting[48];

/* A socket arrives along with bytes, which here mean nothing. */
static void on_message(uv_stream_t *channel, ssize_t size, const uv_buf_t *buffer) {
  (void)buffer;
  while (uv_pipe_pending_count((uv_pipe_t *)channel) > 0)
    greet(channel, greeting);
  if (size < 0)
    uv_close((uv_handle_t *)channel, NULL);
}

static int work(uv_loop_t *loop) {
  static uv_pipe_t channel;
  snprintf(greeting, sizeof greeting, "Hello from process %d\n", (int)uv_os_getpid());
  MUST(uv_pipe_init(loop, &channel, 1));
  MUST(uv_pipe_open(&channel, 0));
  MUST(uv_read_start((uv_stream_t *)&channel, lend_buffer, on_message));
  return uv_run(loop, UV_RUN_DEFAULT);
}

/* In the parent */

struct worker {
  uv_process_t process;
  uv_pipe_t channel;
  uv_timer_t restart;
};

struct sent_socket {
  uv_tcp_t socket;
  uv_write_t write;
};

static char program[4096];
static struct worker workers[MAX_WORKERS];
static int worker_count;

static void start_worker(uv_timer_t *restart);

static void on_worker_exit(uv_process_t *process, int64_t status, int signal) {
  struct worker *worker = process->data;
  printf("Worker %d ended with status %d, signal %d\n", process->pid, (int)status, signal);
  fflush(stdout);
  uv_close((uv_handle_t *)process, NULL);
  uv_close((uv_handle_t *)&worker->channel, NULL);
  MUST(uv_timer_start(&worker->restart, start_worker, RESTART_DELAY_MS, 0));
}

static void start_worker(uv_timer_t *restart) {
  struct worker *worker = restart->data;
  uv_stdio_container_t stdio[] = {{.flags = UV_CREATE_PIPE | UV_READABLE_PIPE | UV_WRITABLE_PIPE,
                                   .data.stream = (uv_stream_t *)&worker->channel},
                                  {.flags = UV_IGNORE},
                                  {.flags = UV_INHERIT_FD, .data.fd = 2}};
  char *arguments[] = {program, "--worker", NULL};
  uv_process_options_t options = {.file = program,
                                  .args = arguments,
                                  .stdio = stdio,
                                  .stdio_count = 3,
                                  .exit_cb = on_worker_exit};
  MUST(uv_pipe_init(restart->loop, &worker->channel, 1));
  MUST(uv_spawn(restart->loop, &worker->process, &options));
  worker->process.data = worker;
}

static struct worker *next_worker(void) {
  static int turn;
  for (int tries = 0; tries < worker_count; tries++) {
    turn = (turn + 1) % worker_count;
    if (uv_is_active((uv_handle_t *)&workers[turn].process))
      return &workers[turn];
  }
  return NULL;
}

static void free_sent_socket(uv_handle_t *socket) {
  free(socket);
}

/* The worker has a socket of its own now, so ours can go. */
static void on_socket_sent(uv_write_t *write, int status) {
  (void)status;
  uv_close(write->data, free_sent_socket);
}

static void on_connection(uv_stream_t *listener, int status) {
  if (status < 0)
    return;
  struct sent_socket *sent = allocate(sizeof *sent);
  struct worker *worker = next_worker();
  uv_stream_t *socket = (uv_stream_t *)&sent->socket;
  uv_buf_t byte = uv_buf_init(".", 1);
  MUST(uv_tcp_init(listener->loop, &sent->socket));
  sent->write.data = socket;
  if (uv_accept(listener, socket) < 0 || worker == NULL ||
      uv_write2(&sent->write, (uv_stream_t *)&worker->channel, &byte, 1, socket, on_socket_sent) <
          0)
    uv_close((uv_handle_t *)socket, free_sent_socket);
}

int main(int argc, char **argv) {
  static uv_tcp_t listener;
  uv_loop_t *loop = uv_default_loop();
  if (argc == 2 && strcmp(argv[1], "--worker") == 0)
    return work(loop);
  int port = argc > 1 ? number_between(argv[1], 0, 65535) : 7000;
  worker_count = argc > 2 ? number_between(argv[2], 1, MAX_WORKERS) : 4;
  if (argc > 3 || port < 0 || worker_count < 0)
    return usage("workers [PORT [WORKERS]]");

  size_t size = sizeof program;
  MUST(uv_exepath(program, &size));
  port = listen_on_loopback(loop, &listener, port, on_connection);
  for (int i = 0; i < worker_count; i++) {
    MUST(uv_timer_init(loop, &workers[i].restart));
    workers[i].restart.data = &workers[i];
    start_worker(&workers[i].restart);
  }
  print_port(port);
  return uv_run(loop, UV_RUN_DEFAULT);
}
