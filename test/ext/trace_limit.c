/* A trace of bounded size. */
#include "observe.h"

enum {
  LIMIT = 512 << 10
};

static void clean_up(uv_fs_t *request) {
  uv_fs_req_cleanup(request);
}

/* Makes an event whose detail is `number`, with `padding` bytes behind it. */
static void record(uv_loop_t *loop, unsigned number, unsigned padding) {
  char path[1000];
  uv_fs_t request;
  int length = snprintf(path, sizeof path, "%u", number);
  memset(path + length, '\x01', padding);
  path[(unsigned)length + padding] = '\0';
  EXPECT_OK(uv_fs_rmdir(loop, &request, path, clean_up));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
}

/* The file must be one array, and have each event from the one that this gives to `last`. */
static unsigned oldest_kept(unsigned *last) {
  const char *trace = contents_of("out.json");
  unsigned oldest = UINT32_MAX;
  unsigned count = 0;
  EXPECT_LE(strlen(trace), LIMIT);
  EXPECT_MEM(trace, "[{\"ph\":\"M\",\"name\":\"process_name\"", 32);
  *last = 0;
  for (const char *line = trace + 1, *end; *line; line = end + 1) {
    end = strchr(line, '\n');
    const char *brace = end - 2;
    while (*brace == ' ')
      brace--;
    EXPECT(strncmp(line, "{\"ph\":", 6) == 0 && *brace == '}' && end[-1] == (end[1] ? ',' : ']'));
    for (const char *at = line + 1; at < end; at++)
      EXPECT(at[0] != '{' || at[-1] == ':');
  }
  for (const char *at = trace; (at = strstr(at, "\"detail\":\"")); count++) {
    unsigned number = (unsigned)strtoul(at += 10, NULL, 10);
    oldest = number < oldest ? number : oldest;
    *last = number > *last ? number : *last;
  }
  EXPECT_EQ(count, *last - oldest + 1);
  return oldest;
}

static void start_trace(uv_loop_t *loop, unsigned flags) {
  EXPECT_OK(xuv_trace_start_limited("out.json", LIMIT, flags));
  EXPECT_OK(xuv_observe(loop, &(xuv_observe_options_t){0}));
}

TEST(a_full_trace_ends_whole_with_its_first_events) {
  unsigned last;
  start_trace(loop, 0);
  for (unsigned number = 0; number < 150; number++)
    record(loop, number, 900);
  EXPECT_ERROR(xuv_trace_stop(), UV_EFBIG);
  EXPECT_EQ(oldest_kept(&last), 0);
  EXPECT(last > 60 && last < 100);
}

TEST(a_trace_of_the_latest_events_is_whole_at_any_time_and_nearly_full) {
  unsigned last;
  unsigned number = 0;
  start_trace(loop, XUV_TRACE_KEEP_LATEST);
  for (; number < 600; number++) {
    record(loop, number, number * 389 % 900);
    if (number % 97 == 96)
      oldest_kept(&last);
  }
  EXPECT_OK(xuv_trace_stop());
  unsigned oldest = oldest_kept(&last);
  EXPECT_EQ(last, number - 1);
  EXPECT(last - oldest > 110 && oldest > 300);
}

TEST(a_size_too_small_or_an_unknown_flag_is_refused) {
  EXPECT_ERROR(xuv_trace_start_limited("out.json", LIMIT - 1, 0), UV_EINVAL);
  EXPECT_ERROR(xuv_trace_start_limited("out.json", LIMIT, 2), UV_EINVAL);
  EXPECT_ERROR(xuv_trace_stop(), UV_EINVAL);
}
