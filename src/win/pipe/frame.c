/* Writing and parsing the heads of IPC frames. */
#include "frame.h"

enum word {
  WORD_FLAGS,
  WORD_FIRST_ZERO,
  WORD_SIZE,
  WORD_SECOND_ZERO,
};

static uint32_t get(const uint8_t *header, enum word word) {
  const uint8_t *bytes = header + sizeof(uint32_t) * word;
  return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static void put(uint8_t *header, enum word word, uint32_t value) {
  for (size_t i = 0; i < sizeof value; i++)
    header[sizeof value * word + i] = (uint8_t)(value >> 8 * i);
}

void frame_write_header(uint8_t header[FRAME_HEADER_SIZE], unsigned socket_flags, uint32_t size) {
  memset(header, 0, FRAME_HEADER_SIZE);
  put(header, WORD_FLAGS, socket_flags | (size > 0 ? FRAME_DATA : 0));
  put(header, WORD_SIZE, size);
}

static bool is_valid(const uint8_t *header) {
  uint32_t flags = get(header, WORD_FLAGS);
  uint32_t allowed = FRAME_DATA | FRAME_SOCKET | (flags & FRAME_SOCKET ? FRAME_CONNECTION : 0);
  return (flags & ~allowed) == 0 && (flags & FRAME_DATA || get(header, WORD_SIZE) == 0) &&
         get(header, WORD_FIRST_ZERO) == 0 && get(header, WORD_SECOND_ZERO) == 0;
}

static uint32_t head_size(const struct frame_reader *reader) {
  bool has_socket = reader->filled >= FRAME_HEADER_SIZE && is_valid(reader->head) &&
                    get(reader->head, WORD_FLAGS) & FRAME_SOCKET;
  return FRAME_HEADER_SIZE + (has_socket ? FRAME_SOCKET_SIZE : 0);
}

uv_buf_t frame_room(struct frame_reader *reader) {
  return uv_buf_init((char *)reader->head + reader->filled, head_size(reader) - reader->filled);
}

enum frame_step frame_advance(struct frame_reader *reader, size_t size) {
  reader->filled += (uint32_t)size;
  if (reader->filled < head_size(reader))
    return FRAME_STEP_MORE;
  if (!is_valid(reader->head))
    return FRAME_STEP_INVALID;
  reader->filled = 0;
  reader->data_left = get(reader->head, WORD_SIZE);
  return get(reader->head, WORD_FLAGS) & FRAME_SOCKET ? FRAME_STEP_SOCKET : FRAME_STEP_PLAIN;
}
