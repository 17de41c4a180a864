/* Addresses are read and written exactly as the C library does it, and writing loses nothing. */
#include <uv.h>

#include "fuzz.h"

static void check_writing(int family, const uint8_t *bytes, size_t size) {
  char expected[INET6_ADDRSTRLEN];
  REQUIRE(inet_ntop(family, bytes, expected, sizeof expected));
  size_t length = strlen(expected);
  char *text = fuzz_allocate(length + 1);
  REQUIRE(uv_inet_ntop(family, bytes, text, length) == UV_ENOSPC);
  REQUIRE(uv_inet_ntop(family, bytes, text, length + 1) == 0);
  REQUIRE(strcmp(text, expected) == 0);

  uint8_t back[16];
  REQUIRE(uv_inet_pton(family, text, back) == 0);
  REQUIRE(memcmp(back, bytes, size) == 0);
  free(text);
}

static void check_reading(int family, char *text, size_t size) {
  uint8_t bytes[16] = {0};
  uint8_t expected[16] = {0};
  int error = uv_inet_pton(family, text, bytes);
  if (family == AF_INET6)
    text[strcspn(text, "%")] = '\0';
  bool valid = inet_pton(family, text, expected) == 1;
  REQUIRE(error == (valid ? 0 : UV_EINVAL));
  if (valid) {
    REQUIRE(memcmp(bytes, expected, sizeof bytes) == 0);
    check_writing(family, bytes, size);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = fuzz_string(data, size);
  check_reading(AF_INET, text, 4);
  check_reading(AF_INET6, text, 16);
  free(text);
  if (size >= 16) {
    check_writing(AF_INET, data, 4);
    check_writing(AF_INET6, data, 16);
  }
  return 0;
}
