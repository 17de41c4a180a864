/* Streams of the user's own, and timeouts. */
#include <xuv.h>

#include "network.h"
#include "scenario.h"

static ssize_t write_through(xuv_stream_t *filter, const uv_buf_t *buffers, unsigned count) {
  int error = xuv_filter_write(filter, buffers, count);
  size_t size = 0;
  for (unsigned i = 0; i < count; i++)
    size += buffers[i].len;
  return error ? error : (ssize_t)size;
}

static void on_timeout(uv_stream_t *stream) {
  FAIL("stream %p has waited for an hour", (void *)stream);
}

static void talk_through_filters(uv_stream_t *from, uv_stream_t *to) {
  static const xuv_stream_ops_t ops = {.read = xuv_filter_read, .write = write_through};
  static xuv_stream_t filters[2];
  static struct inbox inbox;
  static uv_write_t write;
  static uv_shutdown_t shutdown;
  uv_stream_t *sender = STREAM_OF(&filters[0]);
  uv_buf_t parts[] = {text_part(0, 10), text_part(10, TEXT_SIZE)};
  TRY(xuv_filter_init(&filters[0], from, &ops));
  TRY(xuv_filter_init(&filters[1], to, &ops));
  TRY(xuv_stream_set_write_timeout(sender, 3600000, on_timeout));
  TRY(xuv_stream_set_read_timeout(STREAM_OF(&filters[1]), 3600000, on_timeout));
  TRY(start_reading(&filters[1], &inbox));
  TRY(REQUEST(&write, uv_write(&write, sender, parts, 2, on_write)));
  TRY(REQUEST(&shutdown, uv_shutdown(&shutdown, sender, on_shutdown)));
  await_text(&inbox, TEXT_SIZE);
  AWAIT(inbox.ended);
}

SCENARIO(filters_in_memory) {
  static xuv_stream_t ends[2];
  faults_begin();
  TRY(xuv_stream_pair(loop, &ends[0], &ends[1], 40));
  talk_through_filters(STREAM_OF(&ends[0]), STREAM_OF(&ends[1]));
}

SCENARIO(filters_over_tcp) {
  static uv_tcp_t ends[2];
  tcp_pair(loop, &ends[0], &ends[1]);
  faults_begin();
  talk_through_filters(STREAM_OF(&ends[0]), STREAM_OF(&ends[1]));
}
