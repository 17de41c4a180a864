/* The names and messages of errors, the version, and uv_buf_init(). */
#include "test.h"

TEST_BARE(every_error_has_its_name_and_message) {
#define ENTRY(name, message) {UV_##name, #name, message},
  static const struct {
    int code;
    const char *name;
    const char *message;
  } errors[] = {UV_ERRNO_MAP(ENTRY)};
  char text[64];
  for (size_t i = 0; i < COUNT_OF(errors); i++) {
    EXPECT_LT(errors[i].code, 0);
    EXPECT_GT(errors[i].code, UV_ERRNO_MAX);
    EXPECT_STR(uv_err_name(errors[i].code), errors[i].name);
    EXPECT_STR(uv_strerror(errors[i].code), errors[i].message);
    EXPECT_STR(uv_err_name_r(errors[i].code, text, sizeof text), errors[i].name);
    EXPECT_STR(uv_strerror_r(errors[i].code, text, sizeof text), errors[i].message);
  }
}

TEST_BARE(an_unknown_error_is_described_by_its_number) {
  char text[64];
  EXPECT_STR(uv_err_name_r(0, text, sizeof text), "Unknown system error 0");
  EXPECT_STR(uv_strerror_r(INT32_MIN, text, sizeof text), "Unknown system error -2147483648");
  const char *first = uv_strerror(1337);
  EXPECT_STR(uv_err_name(-5555), "Unknown system error -5555");
  EXPECT_STR(first, "Unknown system error 1337");
}

TEST_BARE(describing_unknown_errors_leaks_nothing) {
  DIFFERS("unknown-error-text");
  const char *first = uv_strerror(1);
  for (int code = 2; code < 1000; code++)
    EXPECT_MEM(uv_strerror(code), "Unknown system error", 20);
  EXPECT(uv_strerror(1) == first);
  EXPECT_STR(first, "Unknown system error 1");
}

TEST_BARE(error_text_is_cut_to_the_buffer) {
  char text[8] = "kept";
  EXPECT_STR(uv_strerror_r(UV_EPIPE, text, 0), "kept");
  EXPECT_STR(uv_err_name_r(UV_EPIPE, text, 0), "kept");
  EXPECT_STR(uv_strerror_r(UV_EPIPE, text, 7), "broken");
  EXPECT_STR(uv_err_name_r(UV_EPIPE, text, 3), "EP");
  EXPECT_STR(uv_err_name_r(-5555, text, 5), "Unkn");
}

TEST_BARE(translating_leaves_error_codes_as_they_are) {
  EXPECT_OK(uv_translate_sys_error(0));
  EXPECT_ERROR(uv_translate_sys_error(UV_EPIPE), UV_EPIPE);
  EXPECT_ERROR(uv_translate_sys_error(2), UV_ENOENT); /* also ERROR_FILE_NOT_FOUND */
}

TEST_BARE(the_version_is_that_of_the_headers) {
  EXPECT_EQ(uv_version(), UV_VERSION_HEX);
  EXPECT_STR(uv_version_string(), "1.52.1");
}

TEST_BARE(a_buffer_refers_to_the_bytes_given) {
  char bytes[3];
  uv_buf_t buffer = uv_buf_init(bytes, sizeof bytes);
  EXPECT(buffer.base == bytes);
  EXPECT_EQ(buffer.len, 3);
}
