/* A replica: a table in memory, and a log of every put from which that is rebuilt. */
#include "store.h"

struct put {
  struct record record;
  struct channel *channel; /* NULL once it has its reply, or has closed */
  struct put *next;
};

/* The key's entry, or a free one. NULL if the table is full. */
static struct record *entry_for(struct replica *replica, const char *key) {
  for (struct record *entry = replica->table; entry < replica->table + MOST_KEYS; entry++)
    if (entry->version == 0 || strcmp(entry->key, key) == 0)
      return entry;
  return NULL;
}

static bool apply(struct replica *replica, const struct record *record) {
  struct record *entry = entry_for(replica, record->key);
  if (entry && record->version > entry->version)
    *entry = *record;
  return entry != NULL;
}

static void acknowledge(struct replica *replica, struct put *put) {
  if (apply(replica, &put->record))
    channel_send(put->channel, put->record);
  put->channel = NULL;
}

static void write_next(struct replica *replica);

/* Requests are cancelled only as the machine goes down. */
static bool has_succeeded(uv_fs_t *request, ssize_t expected) {
  ssize_t result = request->result;
  uv_fs_req_cleanup(request);
  if (result != expected && result != UV_ECANCELED)
    must(result < 0 ? (int)result : UV_ENOSPC, "cannot write the log");
  return result == expected;
}

static void must_unless_canceled(int result) {
  must(result == UV_ECANCELED ? 0 : result, "cannot write the log");
}

static void on_synced(uv_fs_t *request) {
  struct replica *replica = request->data;
  struct put *put = replica->puts;
  if (!has_succeeded(request, 0))
    return;
  acknowledge(replica, put);
  replica->puts = put->next;
  free(put);
  if (replica->puts)
    write_next(replica);
}

static void on_written(uv_fs_t *request) {
  struct replica *replica = request->data;
  if (!has_succeeded(request, sizeof(struct record)))
    return;
  replica->log_size += (int64_t)sizeof(struct record);
  if (replica->has_bug)
    acknowledge(replica, replica->puts);
  must_unless_canceled(uv_fs_fdatasync(request->loop, request, replica->log, on_synced));
}

static void write_next(struct replica *replica) {
  uv_buf_t buffer = uv_buf_init((char *)&replica->puts->record, sizeof(struct record));
  must_unless_canceled(uv_fs_write(replica->listener.loop, &replica->request, replica->log, &buffer,
                                   1, replica->log_size, on_written));
}

static void on_record(struct channel *channel, struct record *record) {
  struct replica *replica = channel->owner;
  struct put **end = &replica->puts;
  for (; *end; end = &(*end)->next)
    if (!record && (*end)->channel == channel)
      (*end)->channel = NULL;
  if (record && record->is_put) {
    *end = allocate(sizeof **end);
    **end = (struct put){*record, channel, NULL};
    if (end == &replica->puts)
      write_next(replica);
  } else if (record) {
    const struct record *entry = entry_for(replica, record->key);
    struct record reply = entry ? *entry : (struct record){0};
    reply.number = record->number;
    channel_send(channel, reply);
  }
}

static void on_connection(uv_stream_t *listener, int status) {
  struct replica *replica = (void *)((char *)listener - offsetof(struct replica, listener));
  struct channel *channel = channel_open(listener->loop, replica, on_record);
  if (status == 0 && uv_accept(listener, (uv_stream_t *)&channel->tcp) == 0)
    channel_read(channel);
  else
    channel_close(channel);
}

/* A crash may have torn the last record, which is then cut off. */
static void recover(struct replica *replica, uv_loop_t *loop) {
  uv_fs_t request;
  struct record record;
  uv_buf_t room = uv_buf_init((char *)&record, sizeof record);
  int flags = UV_FS_O_CREAT | UV_FS_O_RDWR;
  int64_t size = 0;
  uv_file log = replica->log =
      must(uv_fs_open(loop, &request, replica->log_path, flags, 0600, NULL), "the log");
  while (MUST(uv_fs_read(loop, &request, log, &room, 1, size, NULL)) == sizeof record &&
         record.checksum == record_checksum(&record)) {
    apply(replica, &record);
    size += (int64_t)sizeof record;
  }
  MUST(uv_fs_ftruncate(loop, &request, log, size, NULL));
  MUST(uv_fs_fsync(loop, &request, log, NULL));
  replica->log_size = size;
}

int replica_start(struct replica *replica, uv_loop_t *loop) {
  struct sockaddr_in address;
  memset(replica->table, 0, sizeof replica->table);
  replica->request.data = replica;
  recover(replica, loop);
  MUST(uv_ip4_addr(replica->ip, replica->port, &address));
  MUST(uv_tcp_init(loop, &replica->listener));
  must(uv_tcp_bind(&replica->listener, (struct sockaddr *)&address, 0), "cannot listen");
  must(uv_listen((uv_stream_t *)&replica->listener, 16, on_connection), "cannot listen");
  MUST(uv_tcp_getsockname(&replica->listener, (struct sockaddr *)&address, &(int){sizeof address}));
  return ntohs(address.sin_port);
}

void replica_free(struct replica *replica) {
  for (struct put *put; (put = replica->puts); free(put))
    replica->puts = put->next;
}
