/* The frames of Windows IPC. How the bytes are cut into reads must not change what is found. */
#include "frame.h"
#include "fuzz.h"

struct findings {
  size_t frames;
  size_t sockets;
  size_t data;
  size_t end;
  size_t invalid;
};

/* A header that was accepted is one that we would write, but for a data flag with no data. */
static void check_header(const struct frame_reader *reader) {
  uint8_t header[FRAME_HEADER_SIZE];
  frame_write_header(header, reader->head[0] & (FRAME_SOCKET | FRAME_CONNECTION),
                     reader->data_left);
  if (reader->data_left == 0)
    header[0] |= reader->head[0] & FRAME_DATA;
  REQUIRE(memcmp(header, reader->head, sizeof header) == 0);
}

static struct findings parse(const uint8_t *bytes, size_t size, size_t longest_read) {
  struct frame_reader *reader = fuzz_allocate(sizeof *reader);
  struct findings found = {0};
  while (found.end < size && !found.invalid) {
    uv_buf_t room = frame_room(reader);
    size_t wanted = reader->data_left > 0 ? reader->data_left : room.len;
    size_t part = SMALLER(SMALLER(wanted, longest_read), size - found.end);
    REQUIRE(part > 0);
    found.end += part;
    if (reader->data_left > 0) {
      reader->data_left -= (uint32_t)part;
      found.data += part;
      continue;
    }
    memcpy(room.base, bytes + found.end - part, part);
    enum frame_step step = frame_advance(reader, part);
    found.invalid = step == FRAME_STEP_INVALID;
    found.sockets += step == FRAME_STEP_SOCKET;
    if (step == FRAME_STEP_PLAIN || step == FRAME_STEP_SOCKET) {
      found.frames++;
      check_header(reader);
    }
  }
  if (found.invalid)
    REQUIRE(frame_room(reader).len == 0 && frame_advance(reader, 0) == FRAME_STEP_INVALID);
  free(reader);
  return found;
}

/* Zeros follow the input, which is mostly too short to hold the description of a socket. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  size_t padded = size + FRAME_SOCKET_SIZE;
  uint8_t *bytes = memcpy(fuzz_allocate(padded), data, size);
  struct findings whole = parse(bytes, padded, SIZE_MAX);
  struct findings cut = parse(bytes, padded, 1 + size % 23);
  REQUIRE(memcmp(&whole, &cut, sizeof whole) == 0);
  free(bytes);
  return 0;
}
