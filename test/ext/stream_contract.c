/* The stream contract, over the kinds that test/api/stream.c leaves out. */
#define ON_CONNECTION(name)                                                                        \
  STREAM_CASE(memory, name)                                                                        \
  STREAM_CASE(conduit, name) STREAM_CASE(filtered_tcp, name) STREAM_CASE(twice_filtered, name)
#ifdef _WIN32
#  define ON_BYTES(name) ON_CONNECTION(name) STREAM_CASE(os_pipe, name)
#else
#  define ON_BYTES(name) ON_CONNECTION(name) STREAM_CASE(os_pipe, name) STREAM_CASE(pty, name)
#endif
#define ON_TEXT ON_BYTES

#include "stream_kinds.h"

static void open_with(uv_loop_t *loop, void (*make)(uv_loop_t *loop, struct stream_end ends[2]));

#define open_memory(loop) open_with(loop, make_memory)
#define open_conduit(loop) open_with(loop, make_conduit)
#define open_filtered_tcp(loop) open_with(loop, make_filtered_tcp)
#define open_twice_filtered(loop) open_with(loop, make_twice_filtered)
#define open_os_pipe(loop) open_with(loop, make_os_pipe)
#define open_pty(loop) open_with(loop, make_pty)

#include "stream_contract.h"

static void open_with(uv_loop_t *loop, void (*make)(uv_loop_t *loop, struct stream_end ends[2])) {
  static struct stream_end ends[2];
  make(loop, ends);
  sender = ends[0].top;
  receiver = ends[1].top;
  is_filter = ends->filter_count > 0;
}
