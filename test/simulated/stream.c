/* The stream contract, over simulated TCP. */
#define ON_CONNECTION(name) STREAM_CASE(tcp, name) STREAM_CASE(filtered_tcp, name)
#define ON_BYTES ON_CONNECTION
#define ON_TEXT ON_CONNECTION

#include "ext/stream_kinds.h"

static struct stream_end ends[2];

#define open_with(make, loop)                                                                      \
  (make(loop, ends), sender = ends[0].top, receiver = ends[1].top, is_filter = ends->filter_count)
#define open_tcp(loop) open_with(make_tcp, loop)
#define open_filtered_tcp(loop) open_with(make_filtered_tcp, loop)

#include "stream_contract.h"
