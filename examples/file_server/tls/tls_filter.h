/* TLS as a filter over any stream, on OpenSSL. It serves clients as well as servers. */

#ifndef FILE_SERVER_TLS_FILTER_H
#define FILE_SERVER_TLS_FILTER_H

#include <openssl/ssl.h>
#include <xuv.h>

struct tls_filter {
  xuv_stream_t stream;
  SSL *ssl;
  int lower_error;
};

/* `ssl` has been given its accept or connect state, and is freed when the filter closes. The
 * handshake takes place in the first read or write. A peer that ends without close_notify gives
 * UV_ECONNRESET, and one that breaks the protocol UV_EPROTO. */
int tls_filter_init(struct tls_filter *filter, uv_stream_t *lower, SSL *ssl);

#endif
