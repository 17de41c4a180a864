/* The heads of IPC frames. */
#include "pipe/frame.h"
#include "test.h"

static struct frame_reader reader;

static enum frame_step feed(const void *bytes, size_t size) {
  uv_buf_t room = frame_room(&reader);
  EXPECT_GE(room.len, size);
  memcpy(room.base, bytes, size);
  return frame_advance(&reader, size);
}

static enum frame_step feed_header(uint32_t flags, uint32_t second, uint32_t size, uint32_t last) {
  return feed((uint32_t[]){flags, second, size, last}, FRAME_HEADER_SIZE);
}

TEST_BARE(a_header_is_four_little_endian_words) {
  uint8_t header[FRAME_HEADER_SIZE];
  frame_write_header(header, FRAME_SOCKET | FRAME_CONNECTION, 0xf4030201);
  EXPECT_MEM(header, "\7\0\0\0\0\0\0\0\1\2\3\xf4\0\0\0\0", sizeof header);
  frame_write_header(header, FRAME_SOCKET, 0);
  EXPECT_MEM(header, "\2\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", sizeof header);
}

TEST_BARE(a_header_may_come_a_byte_at_a_time) {
  uint8_t header[FRAME_HEADER_SIZE];
  frame_write_header(header, 0, UINT32_MAX);
  for (size_t i = 0; i < sizeof header; i++) {
    EXPECT_EQ(frame_room(&reader).len, sizeof header - i);
    EXPECT_EQ(feed(header + i, 1), i < sizeof header - 1 ? FRAME_STEP_MORE : FRAME_STEP_PLAIN);
  }
  EXPECT_EQ(reader.data_left, UINT32_MAX);
}

TEST_BARE(a_socket_comes_between_the_header_and_the_data) {
  uint8_t socket[FRAME_SOCKET_SIZE];
  memset(socket, 's', sizeof socket);
  EXPECT_EQ(feed_header(FRAME_DATA | FRAME_SOCKET, 0, 5, 0), FRAME_STEP_MORE);
  EXPECT_EQ(reader.data_left, 0);
  EXPECT_EQ(frame_room(&reader).len, sizeof socket);
  EXPECT_EQ(feed(socket, sizeof socket), FRAME_STEP_SOCKET);
  EXPECT_MEM(reader.head + FRAME_HEADER_SIZE, socket, sizeof socket);
  EXPECT_EQ(reader.data_left, 5);
  EXPECT_EQ(frame_room(&reader).len, FRAME_HEADER_SIZE);
}

TEST_BARE(a_frame_may_be_empty) {
  EXPECT_EQ(feed_header(0, 0, 0, 0), FRAME_STEP_PLAIN);
  EXPECT_EQ(feed_header(FRAME_DATA, 0, 0, 0), FRAME_STEP_PLAIN);
  EXPECT_EQ(reader.data_left, 0);
}

TEST_BARE(a_malformed_header_is_final) {
  static const uint32_t headers[][4] = {
      {8, 0, 0, 0},          {FRAME_CONNECTION, 0, 0, 0}, {0, 0, 1, 0},
      {FRAME_DATA, 1, 1, 0}, {FRAME_DATA, 0, 1, 1},       {FRAME_SOCKET, 0, 1, 0},
  };
  for (size_t i = 0; i < COUNT_OF(headers); i++) {
    reader = (struct frame_reader){0};
    EXPECT_EQ(feed(headers[i], FRAME_HEADER_SIZE), FRAME_STEP_INVALID);
    EXPECT_EQ(frame_room(&reader).len + reader.data_left, 0);
    EXPECT_EQ(frame_advance(&reader, 0), FRAME_STEP_INVALID);
  }
}
