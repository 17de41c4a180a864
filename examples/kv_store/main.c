/* The command line: the store on real sockets, or in a simulation. */
#include "store.h"

static const char commands[] =
    "kv_store serve PORT LOG\n"
    "       kv_store put PORT PORT PORT KEY VALUE     (at most 15 and 31 bytes)\n"
    "       kv_store get PORT PORT PORT KEY\n"
    "       kv_store simulate FIRST-SEED COUNT [TIMELINE]     (a timeline is of one seed)\n"
    "       kv_store simulate-bug FIRST-SEED COUNT [TIMELINE]";

static int status;

static int serve(const char *port, const char *log_path) {
  static struct replica replica = {.ip = "127.0.0.1"};
  replica.port = number_between(port, 0, 65535);
  replica.log_path = log_path;
  if (replica.port < 0)
    return usage(commands);
  print_port(replica_start(&replica, uv_default_loop()));
  return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

static void print_result(struct client *client, const struct record *result) {
  status = result->version == 0;
  if (status)
    fputs("no such key\n", stderr);
  else
    puts(result->value);
  client_close(client);
}

static int ask(char **ports, const char *key, const char *value) {
  static struct client client = {.on_done = print_result};
  if (strlen(key) >= sizeof client.request.key ||
      (value && strlen(value) >= sizeof client.request.value))
    return usage(commands);
  for (int i = 0; i < REPLICAS; i++) {
    int port = number_between(ports[i], 1, 65535);
    if (port < 0)
      return usage(commands);
    MUST(uv_ip4_addr("127.0.0.1", port, &client.addresses[i]));
  }
  client_start(&client, uv_default_loop());
  client_ask(&client, key, value);
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  MUST(uv_loop_close(uv_default_loop()));
  return status;
}

int main(int argc, char **argv) {
  const char *command = argc > 1 ? argv[1] : "";
  bool has_bug = strcmp(command, "simulate-bug") == 0;
  if (strcmp(command, "serve") == 0 && argc == 4)
    return serve(argv[2], argv[3]);
  if ((strcmp(command, "put") == 0 && argc == 7) || (strcmp(command, "get") == 0 && argc == 6))
    return ask(argv + 2, argv[5], argv[6]);
  if ((!has_bug && strcmp(command, "simulate") != 0) || argc < 4 || argc > 5)
    return usage(commands);
  int first = number_between(argv[2], 0, 1000000000);
  int count = number_between(argv[3], 1, argc == 5 ? 1 : 1000000000);
  return first < 0 || count < 0 ? usage(commands) : simulate(first, count, has_bug, argv[4]);
}
