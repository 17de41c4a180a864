/* Fixtures for file requests, which each test makes both with and without a callback. */
#ifndef TEST_API_FS_H
#define TEST_API_FS_H

#include <sys/stat.h>

#include "test.h"

/** The request of the latest FS(), valid until the next. */
static uv_fs_t request;
static uv_loop_t *request_loop;
static uv_fs_cb request_callback;
static int request_calls;

static inline void on_request(uv_fs_t *req) {
  EXPECT(req == &request);
  request_calls++;
}

static inline int64_t await_request(int status) {
  if (request_callback == NULL || status < 0)
    return status;
  EXPECT_EQ(status, 0);
  EXPECT_EQ(request_calls, 0);
  RUN_UNTIL(request_loop, request_calls == 1);
  request_calls = 0;
  return request.result;
}

/** Makes the request uv_fs_`operation`, waits for it, and gives its result. */
#define FS(operation, ...)                                                                         \
  (uv_fs_req_cleanup(&request),                                                                    \
   await_request(uv_fs_##operation(request_loop, &request, __VA_ARGS__, request_callback)))

static inline void run_in_folder(const char *folder, uv_loop_t *loop, void (*body)(void)) {
  request_loop = loop;
  request_callback = loop != NULL ? on_request : NULL;
  EXPECT_OK(FS(mkdir, folder, 0755));
  EXPECT_OK(uv_chdir(folder));
  body();
  uv_fs_req_cleanup(&request);
  EXPECT_OK(uv_chdir(test_folder()));
}

/** A test that runs twice, in an empty folder: with neither loop nor callback, then with both. */
#define FS_TEST(name)                                                                              \
  static void body_of_##name(void);                                                                \
  TEST(name) {                                                                                     \
    run_in_folder("at_once", NULL, body_of_##name);                                                \
    run_in_folder("called_back", loop, body_of_##name);                                            \
  }                                                                                                \
  static void body_of_##name(void)

static inline uv_file open_file(const char *path, int flags) {
  uv_file file = (uv_file)FS(open, path, flags, 0644);
  EXPECT_GE(file, 0);
  return file;
}

static inline void open_and_close(const char *path, int flags) {
  uv_file file = open_file(path, flags);
  EXPECT_OK(FS(close, file));
}

static inline int64_t put_text(uv_file file, const char *text, int64_t offset) {
  uv_buf_t buffer = uv_buf_init((char *)text, (unsigned)strlen(text));
  return FS(write, file, &buffer, 1, offset);
}

/** Reads at most `size` bytes. The text is valid until the next call. */
static inline const char *take_text(uv_file file, unsigned size, int64_t offset) {
  static char text[256];
  uv_buf_t buffer = uv_buf_init(text, size);
  EXPECT_LT(size, sizeof text);
  EXPECT_GE(FS(read, file, &buffer, 1, offset), 0);
  text[request.result] = '\0';
  return text;
}

static inline void make_file(const char *path, const char *text) {
  uv_file file = open_file(path, UV_FS_O_CREAT | UV_FS_O_TRUNC | UV_FS_O_WRONLY);
  EXPECT_EQ(put_text(file, text, -1), strlen(text));
  EXPECT_OK(FS(close, file));
}

static inline const char *text_of(const char *path) {
  uv_file file = open_file(path, UV_FS_O_RDONLY);
  const char *text = take_text(file, 255, -1);
  EXPECT_OK(FS(close, file));
  return text;
}

static inline uv_stat_t status_of(const char *path) {
  EXPECT_OK(FS(stat, path));
  return request.statbuf;
}

static inline bool exists(const char *path) {
  return FS(lstat, path) == 0;
}

static inline char patterned_byte(size_t position) {
  return (char)(position % 251);
}

static inline void make_patterned_file(const char *path, size_t size) {
  uv_file file = open_file(path, UV_FS_O_CREAT | UV_FS_O_WRONLY);
  uv_buf_t buffer = uv_buf_init(malloc(size), (unsigned)size);
  EXPECT(buffer.base != NULL);
  for (size_t i = 0; i < size; i++)
    buffer.base[i] = patterned_byte(i);
  EXPECT_EQ(FS(write, file, &buffer, 1, -1), size);
  EXPECT_OK(FS(close, file));
  free(buffer.base);
}

/** Asserts that `bytes` are those of a patterned file from `start` on. */
static inline void expect_pattern(const char *bytes, size_t size, size_t start) {
  for (size_t i = 0; i < size; i++)
    if (bytes[i] != patterned_byte(start + i))
      FAIL("byte %lu is wrong", (unsigned long)i);
}

static inline void expect_patterned_file(const char *path, size_t size, size_t start) {
  uv_file file = open_file(path, UV_FS_O_RDONLY);
  uv_buf_t buffer = uv_buf_init(malloc(size + 1), (unsigned)size + 1);
  EXPECT(buffer.base != NULL);
  EXPECT_EQ(FS(read, file, &buffer, 1, -1), size);
  expect_pattern(buffer.base, size, start);
  EXPECT_OK(FS(close, file));
  free(buffer.base);
}

#endif
