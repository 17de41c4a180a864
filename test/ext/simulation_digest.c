/* One run that uses every part of a world, and whose digest is the same on every platform. A change
 * to the simulation or to the order of callbacks may change it, and then on all of them alike. */
#include "simulated.h"

static uv_tcp_t server, client, accepted;
static uv_udp_t sender, receiver;
static uv_timer_t ticker;
static uv_async_t async;
static uv_file log_file;
static int64_t log_size;

struct piece {
  union uv_any_req as;
  char bytes[3000];
};

static struct piece *new_piece(void) {
  struct piece *piece = malloc(sizeof *piece);
  EXPECT(piece);
  return piece;
}

static void free_write(uv_write_t *request, int status) {
  (void)status;
  free(request);
}

static void free_file_request(uv_fs_t *request) {
  uv_fs_req_cleanup(request);
  free(request);
}

/* Bob logs what comes over TCP, and syncs for each datagram. */

static void log_bytes(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  if (size <= 0)
    return;
  struct piece *piece = new_piece();
  uv_buf_t copy = uv_buf_init(piece->bytes, size < 100 ? (unsigned)size : 100);
  memcpy(copy.base, buffer->base, copy.len);
  EXPECT_OK(
      uv_fs_write(stream->loop, &piece->as.fs, log_file, &copy, 1, log_size, free_file_request));
  log_size += (int64_t)copy.len;
}

static void sync_log(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                     const struct sockaddr *from, unsigned flags) {
  (void)size, (void)buffer, (void)flags;
  if (from)
    EXPECT_OK(uv_fs_fsync(udp->loop, &new_piece()->as.fs, log_file, free_file_request));
}

static void on_connection(uv_stream_t *listener, int status) {
  EXPECT_OK(status || uv_tcp_init(listener->loop, &accepted));
  EXPECT_OK(uv_accept(listener, STREAM_OF(&accepted)));
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, log_bytes));
}

static void start_bob(void) {
  uv_fs_t request;
  log_file = uv_fs_open(BOB, &request, "log", UV_FS_O_CREAT | UV_FS_O_RDWR, 0600, NULL);
  log_size = 0;
  listen_at(BOB, &server, "::", on_connection);
  EXPECT_OK(uv_udp_init(BOB, &receiver) || uv_udp_bind(&receiver, at("0.0.0.0", 53), 0));
  EXPECT_OK(uv_udp_recv_start(&receiver, lend_buffer, sync_log));
}

/* Alice sends random bytes on each tick. */

static void send_random(uv_random_t *request, int status, void *bytes, size_t size) {
  uv_buf_t buffer = uv_buf_init(bytes, (unsigned)size);
  if (!status && *(uint8_t *)bytes < 32)
    (void)uv_udp_try_send(&sender, &buffer, 1, at("10.0.0.2", 53));
  if (status || uv_write((uv_write_t *)request, STREAM_OF(&client), &buffer, 1, free_write) != 0)
    free(request);
}

static void draw(uv_async_t *handle) {
  struct piece *piece = new_piece();
  size_t size = 1 + (size_t)xuv_world_random(world, sizeof piece->bytes);
  if (uv_random(handle->loop, &piece->as.random, piece->bytes, size, 0, send_random) != 0)
    free(piece);
}

static void tick(uv_timer_t *timer) {
  (void)timer;
  EXPECT_OK(uv_async_send(&async));
}

static void start_alice(void) {
  static uv_connect_t connecting;
  EXPECT_OK(uv_tcp_init(ALICE, &client) || uv_udp_init(ALICE, &sender));
  EXPECT_OK(xuv_tcp_connect_name(&connecting, &client, "bob", "80", note_connect));
  EXPECT_OK(uv_async_init(ALICE, &async, draw) || uv_timer_init(ALICE, &ticker));
  EXPECT_OK(uv_timer_start(&ticker, tick, 20, 20));
}

static const char *digest_of(uint64_t seed) {
  static char text[32], survivors[1 << 16];
  open_world(seed);
  SET_LINKS(.latency = 3 * MS, .jitter = 2 * MS, .bandwidth = 200000, .loss = 0.03,
            .duplication = 0.1, .reordering = 0.2, .splitting = 0.3);
  start_bob();
  start_alice();
  xuv_world_run(world, 4 * SECOND);
  EXPECT_OK(xuv_world_partition(world, alice, bob));
  xuv_world_run(world, SECOND);
  EXPECT_OK(xuv_world_heal(world, alice, bob));
  xuv_world_run(world, 3 * SECOND);
  EXPECT_GT(log_size, 5000);
  EXPECT_OK(xuv_host_crash(bob) || xuv_host_restart(bob));
  start_bob();
  xuv_world_run(world, SECOND);
  EXPECT_NOTES("connect:ok");

  /* What the crash has left of the log goes into the digest as a datagram. */
  uv_fs_t request;
  uv_buf_t room = uv_buf_init(survivors, 60000);
  room.len = (unsigned)uv_fs_read(BOB, &request, log_file, &room, 1, 0, NULL);
  EXPECT_GT(uv_udp_try_send(&receiver, &room, 1, at("127.0.0.1", 53)), 0);
  xuv_world_run(world, SECOND);

  uint64_t digest = xuv_world_digest(world);
  EXPECT_OK(xuv_world_destroy(world));
  EXPECT_EQ(remove("log"), 0);
  (void)snprintf(text, sizeof text, "%08lx%08lx", (unsigned long)(digest >> 32),
                 (unsigned long)(digest & UINT32_MAX));
  return text;
}

TEST_BARE(a_seed_has_one_digest_everywhere) {
  const char *pinned = "271da01b1e00f3aa";
  EXPECT_STR(digest_of(1), pinned);
  EXPECT(strcmp(digest_of(UINT64_MAX), pinned) != 0);
  EXPECT_STR(digest_of(1), pinned);
}
