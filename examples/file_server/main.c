/* A static-file HTTP/1.1 server: its options, its threads, its listeners and its clean stop. */

#include "server.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: file_server [--host ADDRESS] [--port PORT] [--idle-ms MS] [--threads N] FOLDER\n"
    "  --host     an IPv4 or IPv6 address (default 127.0.0.1)\n"
    "  --port     0 picks a free one (default 8000)\n"
    "  --idle-ms  close a connection after this long without progress (default 30000)\n"
    "  --threads  how many loops serve, from 1 to 1024 (default 1)\n"
    "  --spread   how clients reach them: 'port', where the kernel balances a shared port, or\n"
    "             else 'hand-over' from the first, which needs file_server_xuv (default port)\n"
    "  --certificate, --key  PEM files, for file_server_tls; one file may hold both\n"
    "Ctrl-C lets the replies in progress finish; a second Ctrl-C stops at once.\n";

struct options {
  const char *host;
  const char *folder;
  const char *certificate;
  const char *key;
  long port;
  long idle_ms;
  long threads;
  bool hands_over;
};

union address {
  struct sockaddr any;
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
};

uv_mutex_t gmtime_lock;

void require(int error, const char *action, const char *subject) {
  if (error < 0) {
    (void)fprintf(stderr, "file_server: cannot %s %s: %s\n", action, subject, uv_strerror(error));
    exit(1);
  }
}

static bool parse_number(const char *text, long least, long most, long *number) {
  char *end;
  *number = strtol(text, &end, 10);
  return end != text && *end == '\0' && *number >= least && *number <= most;
}

static bool parse_option(const char *name, const char *value, struct options *options) {
  if (strcmp(name, "--port") == 0)
    return parse_number(value, 0, 65535, &options->port);
  if (strcmp(name, "--idle-ms") == 0)
    return parse_number(value, 1, 1000000000, &options->idle_ms);
  if (strcmp(name, "--threads") == 0)
    return parse_number(value, 1, 1024, &options->threads);
  if (strcmp(name, "--spread") == 0) {
    options->hands_over = strcmp(value, "hand-over") == 0;
    return options->hands_over || strcmp(value, "port") == 0;
  }
  if (strcmp(name, "--host") == 0)
    options->host = value;
  else if (strcmp(name, "--certificate") == 0)
    options->certificate = value;
  else if (strcmp(name, "--key") == 0)
    options->key = value;
  else
    return false;
  return true;
}

static bool parse_arguments(int argc, char **argv, struct options *options) {
  for (int i = 1; i < argc; i++) {
    const char *argument = argv[i];
    if (argument[0] != '-' && options->folder == NULL) {
      options->folder = argument;
    } else if (++i == argc || !parse_option(argument, argv[i], options)) {
      (void)fprintf(stderr, "file_server: bad argument: %s %s\n", argument,
                    i < argc ? argv[i] : "");
      return false;
    }
  }
  return options->folder != NULL;
}

static int check_folder(const char *folder) {
  if (strlen(folder) >= MAX_FOLDER)
    return UV_ENAMETOOLONG;
  uv_fs_t request;
  int error = uv_fs_stat(NULL, &request, folder, NULL);
  if (error == 0 && (request.statbuf.st_mode & S_IFMT) != S_IFDIR)
    error = UV_ENOTDIR;
  uv_fs_req_cleanup(&request);
  return error;
}

static void on_connection(uv_stream_t *listener, int status) {
  struct server *server = listener->loop->data;
  if (status < 0)
    return;
  struct connection *connection = connection_allocate();
  require(connection ? uv_tcp_init(&server->loop, &connection->socket) : UV_ENOMEM, "accept",
          "a client");
  connection->socket.data = connection;
  int error = uv_accept(listener, (uv_stream_t *)&connection->socket);
  struct server *chosen = server->turn ? server->turn : server;
  if (server->turn)
    server->turn = chosen->next;
  if (error < 0 || chosen == server || hand_over(connection, chosen) < 0)
    connection_start(connection, error);
}

/* Fills in the port of `address`, if that is 0. */
static int listen_on(struct server *server, union address *address, unsigned flags) {
  int size = sizeof *address;
  int error = uv_tcp_bind(&server->listener, &address->any, flags);
  if (error == 0)
    error = uv_listen((uv_stream_t *)&server->listener, SOMAXCONN, on_connection);
  return error < 0 ? error : uv_tcp_getsockname(&server->listener, &address->any, &size);
}

/* Each loop listens, where the kernel spreads clients over a shared port. Else the first does. */
static int start_listening(struct server *servers, const struct options *options) {
  union address address;
  bool v6 = strchr(options->host, ':') != NULL;
  int error = v6 ? uv_ip6_addr(options->host, (int)options->port, &address.v6)
                 : uv_ip4_addr(options->host, (int)options->port, &address.v4);
  bool shares_port = options->threads > 1 && !options->hands_over;
  for (long i = 0; shares_port && i < options->threads && error == 0; i++)
    error = listen_on(&servers[i], &address, UV_TCP_REUSEPORT);
  if (shares_port ? error == UV_ENOTSUP : error == 0) {
    servers->turn = servers;
    for (long i = 1; i < options->threads; i++)
      require(hand_over_expect(&servers[i], true), "hand over clients", "without file_server_xuv");
    error = listen_on(servers, &address, 0);
  }
  if (error < 0)
    return error;
  if (options->threads > 1)
    printf("%ld threads, by %s. ", options->threads, servers->turn ? "hand-over" : "a shared port");
  printf(v6 ? "Listening on %s://[%s]:%d\n" : "Listening on %s://%s:%d\n", wire_scheme,
         options->host, ntohs(v6 ? address.v6.sin6_port : address.v4.sin_port));
  (void)fflush(stdout);
  return 0;
}

/* Closing the signal handles restores the default action, so a second signal ends the process. */
static void stop_handle(uv_handle_t *handle, void *listener) {
  if (uv_is_closing(handle))
    return;
  if (handle == listener || handle->type == UV_SIGNAL)
    uv_close(handle, NULL);
  else if (handle->type == UV_TCP || handle->type == UV_STREAM)
    connection_stop(handle->data);
}

/* A signal goes to every loop that watches for it. */
static void on_signal(uv_signal_t *handle, int number) {
  struct server *server = handle->loop->data;
  (void)number;
  server->stopping = true;
  uv_walk(handle->loop, stop_handle, &server->listener);
}

static int stop_on(uv_loop_t *loop, uv_signal_t *handle, int number) {
  int error = uv_signal_init(loop, handle);
  return error < 0 ? error : uv_signal_start(handle, on_signal, number);
}

static void prepare(struct server *server, const struct options *options) {
  server->folder = options->folder;
  server->folder_size = strlen(options->folder);
  server->idle_ms = (uint64_t)options->idle_ms;
  require(uv_loop_init(&server->loop), "create", "a loop");
  server->loop.data = server;
  require(uv_tcp_init(&server->loop, &server->listener), "create", "a listener");
  require(stop_on(&server->loop, &server->interrupt, SIGINT), "watch", "SIGINT");
  require(stop_on(&server->loop, &server->termination, SIGTERM), "watch", "SIGTERM");
}

static void run(void *argument) {
  struct server *server = argument;
  uv_run(&server->loop, UV_RUN_DEFAULT);
  require(uv_loop_close(&server->loop), "close", "a loop");
}

/* From here on, only its own thread touches a loop. */
static void run_all(struct server *servers) {
  for (struct server *other = servers->next; other != servers; other = other->next)
    require(uv_thread_create(&other->thread, run, other), "start", "a thread");
  run(servers);
  for (struct server *other = servers->next; other != servers; other = other->next) {
    if (servers->turn)
      hand_over_expect(other, false);
    uv_thread_join(&other->thread);
  }
}

int main(int argc, char **argv) {
  static struct server *servers;
  struct options options = {.host = "127.0.0.1", .port = 8000, .idle_ms = 30000, .threads = 1};
  bool help = argc == 2 && strcmp(argv[1], "--help") == 0;
  if (help || !parse_arguments(argc, argv, &options)) {
    (void)fputs(usage, help ? stdout : stderr);
    return help ? 0 : 2;
  }
  const char *problem = wire_prepare(options.certificate, options.key);
  if (problem != NULL) {
    (void)fprintf(stderr, "file_server: %s\n", problem);
    return 2;
  }
#ifdef SIGPIPE
  (void)signal(SIGPIPE, SIG_IGN); /* Needed on libuv only. */
#endif
  require(check_folder(options.folder), "serve", options.folder);
  servers = calloc((size_t)options.threads, sizeof *servers);
  require(servers ? uv_mutex_init(&gmtime_lock) : UV_ENOMEM, "create", "the loops");
  for (long i = 0; i < options.threads; i++) {
    prepare(&servers[i], &options);
    servers[i].next = &servers[(i + 1) % options.threads];
  }
  require(start_listening(servers, &options), "listen on", options.host);
  run_all(servers);
  free(servers);
  return 0;
}
