/* Each allocation in the life of a named pipe fails in turn. Nothing may hang or leak. */
#include "network.h"

static LONG until_failure, blocks;
static uv_loop_t loop;
static uv_pipe_t server, client, accepted;
static uv_tcp_t sent_handle;
static uv_connect_t connecting;
static uv_write_t writing;
static uv_shutdown_t ending;
static int outcome;

static void *fallible_realloc(void *block, size_t size) {
  if (InterlockedDecrement(&until_failure) == 0)
    return NULL;
  if (!block)
    InterlockedIncrement(&blocks);
  return realloc(block, size);
}

static void *fallible_malloc(size_t size) {
  return fallible_realloc(NULL, size);
}

static void *fallible_calloc(size_t count, size_t size) {
  void *block = fallible_malloc(count * size);
  return block ? memset(block, 0, count * size) : NULL;
}

static void counted_free(void *block) {
  if (block)
    InterlockedDecrement(&blocks);
  free(block);
}

/* The first error ends the round, and the end of the stream is how a good one ends. */
static bool went_well(int64_t status) {
  if (status < 0 && outcome == 0)
    outcome = (int)status;
  return outcome == 0;
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)stream, (void)buffer;
  went_well(size);
}

static void on_written(uv_write_t *request, int status) {
  if (went_well(status))
    went_well(uv_shutdown(&ending, request->handle, NULL));
}

static void on_connected(uv_connect_t *request, int status) {
  uv_stream_t *stream = request->handle;
  if (went_well(status) && went_well(uv_read_start(stream, lend_buffer, on_read)))
    went_well(
        uv_write2(&writing, stream, text_buffer("x"), 1, STREAM_OF(&sent_handle), on_written));
}

static void on_connection(uv_stream_t *listener, int status) {
  if (went_well(status) && went_well(uv_accept(listener, STREAM_OF(&accepted))))
    went_well(uv_read_start(STREAM_OF(&accepted), lend_buffer, on_read));
}

static void pass_a_socket(void) {
  EXPECT_OK(uv_pipe_init(&loop, &server, 0));
  EXPECT_OK(uv_pipe_init(&loop, &client, 1));
  EXPECT_OK(uv_pipe_init(&loop, &accepted, 1));
  if (went_well(uv_tcp_init_ex(&loop, &sent_handle, AF_INET)) &&
      went_well(uv_pipe_bind(&server, pipe_name())) &&
      went_well(uv_listen(STREAM_OF(&server), 1, on_connection)))
    uv_pipe_connect(&connecting, &client, pipe_name(), on_connected);
  RUN_UNTIL(&loop, outcome != 0);
  close_all(&loop);
}

TEST_BARE(a_lack_of_memory_is_an_error_or_is_made_up_for) {
  EXPECT_OK(uv_replace_allocator(fallible_malloc, fallible_realloc, fallible_calloc, counted_free));
  LONG turn = 0;
  do {
    until_failure = outcome = 0;
    EXPECT_OK(uv_loop_init(&loop));
    until_failure = ++turn;
    pass_a_socket();
    EXPECT(outcome == UV_EOF || (outcome == UV_ENOMEM && until_failure <= 0));
    EXPECT_OK(uv_loop_close(&loop));
    EXPECT_EQ(blocks, 0);
  } while (until_failure <= 0);
  EXPECT_GT(turn, 10);
}
