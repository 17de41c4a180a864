/* OpenSSL reads and writes a BIO that leads to the lower stream. That BIO takes every write whole,
 * so OpenSSL never waits for anything but input. */

#include "tls_filter.h"

#include <openssl/err.h>

static int read_lower(BIO *bio, char *bytes, int size) {
  struct tls_filter *filter = BIO_get_data(bio);
  uv_buf_t room = uv_buf_init(bytes, (unsigned)size);
  int result = (int)xuv_filter_read(&filter->stream, &room);
  BIO_clear_retry_flags(bio);
  if (result == UV_EAGAIN)
    BIO_set_retry_read(bio);
  else if (result < 0)
    filter->lower_error = result == UV_EOF ? UV_ECONNRESET : result;
  return result < 0 ? -1 : result;
}

static int write_lower(BIO *bio, const char *bytes, int size) {
  struct tls_filter *filter = BIO_get_data(bio);
  uv_buf_t record = uv_buf_init((char *)bytes, (unsigned)size);
  int error = xuv_filter_write(&filter->stream, &record, 1);
  BIO_clear_retry_flags(bio);
  if (error < 0)
    filter->lower_error = error;
  return error < 0 ? -1 : size;
}

static long control_lower(BIO *bio, int command, long number, void *pointer) {
  (void)bio, (void)number, (void)pointer;
  return command == BIO_CTRL_FLUSH;
}

static BIO_METHOD *lower_method;

static void make_lower_method(void) {
  lower_method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "xuv filter");
  if (lower_method != NULL) {
    BIO_meth_set_read(lower_method, read_lower);
    BIO_meth_set_write(lower_method, write_lower);
    BIO_meth_set_ctrl(lower_method, control_lower);
  }
}

/* It leaves the thread's queue of errors empty, as the next call on any connection needs it. */
static int error_of(const struct tls_filter *filter, int result) {
  int reason = SSL_get_error(filter->ssl, result);
  ERR_clear_error();
  if (reason == SSL_ERROR_WANT_READ)
    return UV_EAGAIN;
  if (reason == SSL_ERROR_ZERO_RETURN)
    return UV_EOF;
  return filter->lower_error < 0 ? filter->lower_error : UV_EPROTO;
}

static ssize_t read_decrypted(xuv_stream_t *stream, const uv_buf_t *buffer) {
  struct tls_filter *filter = (struct tls_filter *)stream;
  size_t size;
  int result = SSL_read_ex(filter->ssl, buffer->base, buffer->len, &size);
  return result == 1 ? (ssize_t)size : error_of(filter, result);
}

static ssize_t write_encrypted(xuv_stream_t *stream, const uv_buf_t *buffers, unsigned count) {
  struct tls_filter *filter = (struct tls_filter *)stream;
  int result = SSL_do_handshake(filter->ssl);
  size_t total = 0;
  for (size_t i = 0, size = 0; i < count && result == 1; i++) {
    result = SSL_write_ex(filter->ssl, buffers[i].base, buffers[i].len, &size);
    total += result == 1 ? size : 0;
  }
  int error = result == 1 ? 0 : error_of(filter, result);
  if (total > 0)
    return (ssize_t)total;
  return error == UV_EOF ? UV_EPIPE : error;
}

/* Sends close_notify. The peer's own arrives as the end of the input. */
static int send_close_notify(xuv_stream_t *stream) {
  struct tls_filter *filter = (struct tls_filter *)stream;
  int result = SSL_do_handshake(filter->ssl);
  if (result != 1)
    return error_of(filter, result);
  result = SSL_shutdown(filter->ssl);
  return result < 0 ? error_of(filter, result) : 0;
}

static void free_session(xuv_stream_t *stream) {
  SSL_free(((struct tls_filter *)stream)->ssl);
}

int tls_filter_init(struct tls_filter *filter, uv_stream_t *lower, SSL *ssl) {
  static const xuv_stream_ops_t ops = {.read = read_decrypted,
                                       .write = write_encrypted,
                                       .shutdown = send_close_notify,
                                       .close = free_session};
  static uv_once_t once = UV_ONCE_INIT;
  uv_once(&once, make_lower_method);
  BIO *bio = lower_method != NULL ? BIO_new(lower_method) : NULL;
  if (bio == NULL)
    return UV_ENOMEM;
  BIO_set_data(bio, filter);
  SSL_set_bio(ssl, bio, bio);
  filter->ssl = ssl;
  filter->lower_error = 0;
  return xuv_filter_init(&filter->stream, lower, &ops);
}
