/* The frames of an IPC pipe, which are libuv's so that it may be at the other end. A frame is a
 * header of four little-endian words (flags, 0, the size of the data, 0), perhaps the description
 * of a socket, and the data. Nothing here touches the OS. */
#ifndef XUV_WIN_PIPE_FRAME_H
#define XUV_WIN_PIPE_FRAME_H

#include "base/base.h"

enum {
  FRAME_HEADER_SIZE = 16,
  FRAME_SOCKET_SIZE = 632,
};

enum {
  FRAME_DATA = 1,
  FRAME_SOCKET = 2,
  FRAME_CONNECTION = 4, /* the socket is connected, not merely bound or listening */
};

/* `socket_flags` is 0, or FRAME_SOCKET with or without FRAME_CONNECTION. */
void frame_write_header(uint8_t header[FRAME_HEADER_SIZE], unsigned socket_flags, uint32_t size);

/* Starts zeroed. It asks for exactly the bytes it needs, so no data is ever read ahead. */
struct frame_reader {
  uint32_t data_left; /* while not 0, the caller takes the next bytes itself and counts this down */
  uint32_t filled;
  uint8_t head[FRAME_HEADER_SIZE + FRAME_SOCKET_SIZE];
};

enum frame_step {
  FRAME_STEP_MORE,
  FRAME_STEP_PLAIN,   /* a frame's data follows, if it has any */
  FRAME_STEP_SOCKET,  /* the same, and `head` describes a socket after the header */
  FRAME_STEP_INVALID, /* for good, since the next frame cannot be found */
};

/* Where the next bytes of a frame's head belong. It is empty only after FRAME_STEP_INVALID. */
uv_buf_t frame_room(struct frame_reader *reader);

/* `size` bytes have been put in the room. */
enum frame_step frame_advance(struct frame_reader *reader, size_t size);

#endif
