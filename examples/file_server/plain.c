/* HTTP straight on the socket. tls/ has the other choice. */

#include "server.h"

const char wire_scheme[] = "http";

const char *wire_prepare(const char *certificate, const char *key) {
  return certificate || key ? "only file_server_tls takes a certificate" : NULL;
}

int wire_open(struct connection *connection) {
  (void)connection;
  return 0;
}
