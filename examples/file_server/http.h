/* The HTTP/1.1 request parser: a pure function of its input, with no I/O and no allocation. */

#ifndef FILE_SERVER_HTTP_H
#define FILE_SERVER_HTTP_H

#include <stdbool.h>
#include <stddef.h>

enum {
  HTTP_MAX_REQUEST = 8192,
  HTTP_MAX_PATH = 1024
};

enum http_status {
  HTTP_INCOMPLETE = 0,
  HTTP_OK = 200,
  HTTP_MOVED = 301,
  HTTP_BAD_REQUEST = 400,
  HTTP_FORBIDDEN = 403,
  HTTP_NOT_FOUND = 404,
  HTTP_METHOD_NOT_ALLOWED = 405,
  HTTP_CONTENT_TOO_LARGE = 413,
  HTTP_URI_TOO_LONG = 414,
  HTTP_HEADERS_TOO_LARGE = 431,
  HTTP_INTERNAL_ERROR = 500,
  HTTP_UNAVAILABLE = 503
};

struct http_request {
  size_t size; /* Bytes of input used; the next request follows them. */
  bool head_only;
  bool keep_alive;
  /* Decoded, and starting with '/'. On no system does it name a parent, a drive or a device. */
  char path[HTTP_MAX_PATH];
};

/* Parses the first request in `input`. HTTP_INCOMPLETE asks for more bytes, and is never the
 * answer to HTTP_MAX_REQUEST or more. After a 4xx, `keep_alive` is false and `path` is unusable. */
enum http_status http_parse(const char *input, size_t size, struct http_request *request);

#endif
