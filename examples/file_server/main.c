/* A static-file HTTP/1.1 server: its options, its listener and its clean stop. */

#include "server.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: file_server [--host ADDRESS] [--port PORT] [--idle-ms MS] FOLDER\n"
    "  --host     an IPv4 or IPv6 address (default 127.0.0.1)\n"
    "  --port     0 picks a free one (default 8000)\n"
    "  --idle-ms  close a connection after this long without progress (default 30000)\n"
    "  --certificate, --key  PEM files, for file_server_tls; one file may hold both\n"
    "Ctrl-C lets the replies in progress finish; a second Ctrl-C stops at once.\n";

struct options {
  const char *host;
  const char *folder;
  const char *certificate;
  const char *key;
  long port;
  long idle_ms;
};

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

static int check_folder(uv_loop_t *loop, const char *folder) {
  if (strlen(folder) >= MAX_FOLDER)
    return UV_ENAMETOOLONG;
  uv_fs_t request;
  int error = uv_fs_stat(loop, &request, folder, NULL);
  if (error == 0 && (request.statbuf.st_mode & S_IFMT) != S_IFDIR)
    error = UV_ENOTDIR;
  uv_fs_req_cleanup(&request);
  return error;
}

static int start_listening(uv_loop_t *loop, uv_tcp_t *listener, const struct options *options) {
  union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
  } address;
  int size = sizeof address;
  bool v6 = strchr(options->host, ':') != NULL;
  int error = v6 ? uv_ip6_addr(options->host, (int)options->port, &address.v6)
                 : uv_ip4_addr(options->host, (int)options->port, &address.v4);
  if (error == 0)
    error = uv_tcp_init(loop, listener);
  if (error == 0)
    error = uv_tcp_bind(listener, &address.any, 0);
  if (error == 0)
    error = uv_listen((uv_stream_t *)listener, SOMAXCONN, connection_accept);
  if (error == 0)
    error = uv_tcp_getsockname(listener, &address.any, &size);
  if (error < 0)
    return error;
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

static void require(int error, const char *action, const char *subject) {
  if (error < 0) {
    (void)fprintf(stderr, "file_server: cannot %s %s: %s\n", action, subject, uv_strerror(error));
    exit(1);
  }
}

int main(int argc, char **argv) {
  static uv_loop_t loop;
  static struct server server;
  static uv_signal_t interrupt;
  static uv_signal_t termination;
  struct options options = {.host = "127.0.0.1", .port = 8000, .idle_ms = 30000};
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
  server.folder = options.folder;
  server.folder_size = strlen(options.folder);
  server.idle_ms = (uint64_t)options.idle_ms;
  require(uv_loop_init(&loop), "create", "a loop");
  loop.data = &server;
  require(check_folder(&loop, options.folder), "serve", options.folder);
  require(stop_on(&loop, &interrupt, SIGINT), "watch", "SIGINT");
  require(stop_on(&loop, &termination, SIGTERM), "watch", "SIGTERM");
  require(start_listening(&loop, &server.listener, &options), "listen on", options.host);
  uv_run(&loop, UV_RUN_DEFAULT);
  require(uv_loop_close(&loop), "close", "the loop");
  return 0;
}
