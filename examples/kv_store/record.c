/* Records, and sending them over TCP. */
#include "store.h"

uint32_t record_checksum(const struct record *record) {
  uint32_t sum = 2166136261U;
  for (size_t i = sizeof record->checksum; i < sizeof *record; i++)
    sum = (sum ^ ((const uint8_t *)record)[i]) * 16777619U;
  return sum;
}

struct channel *channel_open(uv_loop_t *loop, void *owner,
                             void (*on_record)(struct channel *channel, struct record *record)) {
  struct channel *channel = allocate(sizeof *channel);
  MUST(uv_tcp_init(loop, &channel->tcp));
  MUST(uv_tcp_nodelay(&channel->tcp, 1));
  channel->tcp.data = channel;
  channel->owner = owner;
  channel->on_record = on_record;
  return channel;
}

void free_channel(uv_handle_t *handle) {
  struct channel *channel = handle->data;
  if (channel)
    channel->on_record(channel, NULL);
  free(channel);
}

void channel_close(struct channel *channel) {
  if (channel && !uv_is_closing((uv_handle_t *)&channel->tcp))
    uv_close((uv_handle_t *)&channel->tcp, free_channel);
}

static void lend_the_rest(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  struct channel *channel = handle->data;
  (void)suggested;
  *buffer = uv_buf_init((char *)&channel->partial + channel->filled,
                        (unsigned)(sizeof channel->partial - channel->filled));
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  struct channel *channel = stream->data;
  (void)buffer;
  if (size >= 0 && (channel->filled += (size_t)size) < sizeof channel->partial)
    return;
  struct record record = channel->partial;
  channel->filled = 0;
  if (size < 0 || record.checksum != record_checksum(&record) ||
      record.key[sizeof record.key - 1] || record.value[sizeof record.value - 1])
    channel_close(channel);
  else
    channel->on_record(channel, &record);
}

void channel_read(struct channel *channel) {
  if (uv_read_start((uv_stream_t *)&channel->tcp, lend_the_rest, on_read) < 0)
    channel_close(channel);
}

/* A peer so slow that a record does not fit is dropped. */
void channel_send(struct channel *channel, struct record record) {
  uv_buf_t buffer = uv_buf_init((char *)&record, sizeof record);
  record.checksum = record_checksum(&record);
  if (channel && uv_try_write((uv_stream_t *)&channel->tcp, &buffer, 1) != (int)sizeof record)
    channel_close(channel);
}
