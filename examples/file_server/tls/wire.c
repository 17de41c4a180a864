/* HTTP behind a TLS filter. The rest of the server cannot tell. */

#include "../server.h"
#include "tls_filter.h"

#include <stdlib.h>

const char wire_scheme[] = "https";

static SSL_CTX *context;

const char *wire_prepare(const char *certificate, const char *key) {
  if (certificate == NULL)
    return "--certificate is missing";
  context = SSL_CTX_new(TLS_server_method());
  if (context == NULL)
    return "out of memory";
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
  if (SSL_CTX_use_certificate_chain_file(context, certificate) != 1)
    return "the --certificate file cannot be read, or holds no PEM certificate";
  if (SSL_CTX_use_PrivateKey_file(context, key ? key : certificate, SSL_FILETYPE_PEM) != 1)
    return "the --key file cannot be read, or holds no PEM key of that certificate";
  return NULL;
}

int wire_open(struct connection *connection) {
  struct tls_filter *filter = connection->wire = malloc(sizeof *filter);
  SSL *ssl = SSL_new(context);
  int error = filter && ssl ? tls_filter_init(filter, connection->stream, ssl) : UV_ENOMEM;
  if (error < 0) {
    SSL_free(ssl);
    return error;
  }
  SSL_set_accept_state(ssl);
  filter->stream.data = connection;
  connection->stream = (uv_stream_t *)&filter->stream;
  return 0;
}
