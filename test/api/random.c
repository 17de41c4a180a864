/* Random bytes. */
#include "gate.h"

static unsigned char bytes[(1 << 20) + 1];

/* No stretch of `size` bytes was passed over, and the byte after them was left alone. */
static void expect_filled(size_t size) {
  static const unsigned char zeros[16];
  for (size_t at = 0; at + sizeof zeros <= size; at += sizeof zeros)
    EXPECT(memcmp(bytes + at, zeros, sizeof zeros) != 0);
  EXPECT_EQ(bytes[size], 0);
}

static void note_random(uv_random_t *request, int status, void *buffer, size_t size) {
  EXPECT(request->loop == test_loop());
  EXPECT_EQ(request->type, UV_RANDOM);
  EXPECT(buffer == bytes);
  note("%s:%u", status_name(status), (unsigned)size);
}

TEST_BARE(with_no_callback_the_whole_buffer_is_filled_before_the_call_returns) {
  static const size_t sizes[] = {0, 16, 256, 272, sizeof bytes - 1};
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    memset(bytes, 0, sizeof bytes);
    EXPECT_OK(uv_random(NULL, NULL, bytes, sizes[i], 0, NULL));
    expect_filled(sizes[i]);
  }
}

TEST_BARE(no_two_draws_are_alike) {
  EXPECT_OK(uv_random(NULL, NULL, bytes, 16, 0, NULL));
  EXPECT_OK(uv_random(NULL, NULL, bytes + 16, 16, 0, NULL));
  EXPECT(memcmp(bytes, bytes + 16, 16) != 0);
}

TEST(a_draw_with_a_callback_keeps_the_loop_alive) {
  uv_random_t request;
  EXPECT_OK(uv_random(loop, &request, bytes, 4096, 0, note_random));
  EXPECT_NOTES("");
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  expect_filled(4096);
  EXPECT_OK(uv_random(loop, &request, bytes, 0, 0, note_random));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_NOTES("ok:4096 ok:0");
}

TEST(flags_and_huge_sizes_are_refused_at_once) {
  uv_random_t request;
  EXPECT_ERROR(uv_random(NULL, NULL, bytes, 16, 1, NULL), UV_EINVAL);
  EXPECT_ERROR(uv_random(loop, &request, bytes, 16, 1, note_random), UV_EINVAL);
  EXPECT_ERROR(uv_random(NULL, NULL, bytes, (size_t)INT32_MAX + 1, 0, NULL), UV_E2BIG);
  EXPECT_ERROR(uv_random(loop, &request, bytes, SIZE_MAX, 1, note_random), UV_E2BIG);
  EXPECT(!uv_loop_alive(loop));
}

TEST(a_waiting_draw_can_be_cancelled) {
  uv_random_t request;
  occupy_pool(loop);
  EXPECT_OK(uv_random(loop, &request, bytes, 16, 0, note_random));
  EXPECT_OK(uv_cancel((uv_req_t *)&request));
  AWAIT_NOTES(loop, "ECANCELED:16");
  gate_open();
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_EQ(bytes[0] | bytes[15], 0);
}
