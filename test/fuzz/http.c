/* The example file server's request parser. */
#include "../../examples/file_server/http.h"
#include "fuzz.h"

static void check_path(const char *path) {
  size_t size = strnlen(path, HTTP_MAX_PATH);
  REQUIRE(size < HTTP_MAX_PATH && path[0] == '/');
  REQUIRE(!strstr(path, "//") && !strstr(path, "./") && !strstr(path, " /"));
  REQUIRE(!strchr("./ ", path[size - 1]) && !strpbrk(path, "\\:\r\n"));
}

static void check(const char *input, size_t size) {
  struct http_request request;
  struct http_request again;
  enum http_status status = http_parse(input, size, &request);
  REQUIRE(request.size <= size && request.size <= HTTP_MAX_REQUEST);
  if (status == HTTP_INCOMPLETE) {
    REQUIRE(size < HTTP_MAX_REQUEST);
  } else if (status != HTTP_OK) {
    REQUIRE(status / 100 == 4 && !request.keep_alive);
  } else {
    check_path(request.path);
    /* Where the network happens to cut the input changes nothing. */
    REQUIRE(http_parse(input, request.size - 1, &again) == HTTP_INCOMPLETE);
    REQUIRE(http_parse(input, request.size, &again) == HTTP_OK);
    REQUIRE(again.size == request.size && strcmp(again.path, request.path) == 0);
  }
}

/* Checks the input, `copies` times over, between two pieces of a well-formed request. */
static void check_within(const char *before, const uint8_t *data, size_t size, size_t copies,
                         const char *after) {
  size_t start = strlen(before);
  size_t end = start + size * copies;
  char *input = fuzz_allocate(end + strlen(after) + 1);
  memcpy(input, before, start + 1);
  for (size_t i = 0; i < copies; i++)
    memcpy(input + start + i * size, data, size);
  memcpy(input + end, after, strlen(after) + 1);
  check(input, end + strlen(after));
  free(input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  /* Some inputs are repeated, so that short ones reach the limits too. */
  size_t copies = size % 32 == 0 ? 40 : 1;
  check((const char *)data, size);
  check_within("GET /", data, size, copies, " HTTP/1.0\r\n\r\n");
  check_within("GET / HTTP/1.1\r\n", data, size, copies, "\r\n\r\n");
  return 0;
}
