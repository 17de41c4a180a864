/* One end of a TCP connection. */
#include "client.h"

static void prepare(struct client *client) {
  *client = (struct client){.capacity = 4096, .bytes = calloc(4096, 1)};
  EXPECT(client->bytes);
  EXPECT_OK(uv_tcp_init(test_loop(), &client->tcp));
  client->tcp.data = client;
}

static void on_connect(uv_connect_t *request, int status) {
  *(int *)request->data = status;
}

int client_try(struct client *client, const struct sockaddr *address) {
  int status = 1;
  uv_connect_t request = {.data = &status};
  prepare(client);
  EXPECT_OK(uv_tcp_nodelay(&client->tcp, 1));
  int error = uv_tcp_connect(&request, &client->tcp, address, on_connect);
  RUN_UNTIL(test_loop(), error || status != 1);
  return error ? error : status;
}

void client_connect(struct client *client, int port) {
  EXPECT_OK(client_try(client, loopback(port)));
}

void client_accept(struct client *client, uv_tcp_t *listener) {
  prepare(client);
  EXPECT_OK(uv_accept(STREAM_OF(listener), STREAM_OF(&client->tcp)));
}

static void on_written(uv_write_t *request, int status) {
  (void)status;
  free(request);
}

void client_write(struct client *client, const void *bytes, size_t size) {
  uv_write_t *request = malloc(sizeof *request);
  uv_buf_t buffer = uv_buf_init((char *)bytes, (unsigned)size);
  EXPECT(request);
  EXPECT_OK(uv_write(request, STREAM_OF(&client->tcp), &buffer, 1, on_written));
}

void client_send(struct client *client, const char *text) {
  client_write(client, text, strlen(text));
}

void client_shut_down(struct client *client) {
  EXPECT_OK(uv_shutdown(&client->shutdown, STREAM_OF(&client->tcp), NULL));
}

void client_flood(struct client *client, int count) {
  const uv_buf_t *bulk = bulk_buffer();
  for (int i = 0; i < count; i++)
    client_write(client, bulk->base, bulk->len);
  size_t before;
  do {
    before = client->tcp.write_queue_size;
    run_for(test_loop(), 100);
  } while (client->tcp.write_queue_size < before);
  EXPECT_GT(client->tcp.write_queue_size, 0);
}

static void lend_room(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  struct client *client = handle->data;
  (void)suggested;
  if (client->size > client->capacity / 2) {
    client->capacity *= 4;
    char *larger = realloc(client->bytes, client->capacity);
    EXPECT(larger);
    client->bytes = larger;
  }
  *buffer =
      uv_buf_init(client->bytes + client->size, (unsigned)(client->capacity - client->size - 1));
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  struct client *client = stream->data;
  (void)buffer;
  if (size < 0)
    client->ended = (int)size;
  else
    client->size += (size_t)size;
  client->bytes[client->size] = '\0';
}

static void read_more(struct client *client) {
  size_t before = client->size;
  if (client->ended)
    FAIL("%s after \"%.200s\"", uv_err_name(client->ended), client->bytes + client->taken);
  EXPECT_OK(uv_read_start(STREAM_OF(&client->tcp), lend_room, on_read));
  RUN_UNTIL(test_loop(), client->size > before || client->ended);
  uv_read_stop(STREAM_OF(&client->tcp));
}

const char *client_take(struct client *client, size_t size) {
  while (client->size - client->taken < size)
    read_more(client);
  client->taken += size;
  return client->bytes + client->taken - size;
}

const char *client_take_through(struct client *client, const char *mark) {
  const char *found;
  while (!(found = strstr(client->bytes + client->taken, mark)))
    read_more(client);
  return client_take(client, (size_t)(found - client->bytes) - client->taken + strlen(mark));
}

void client_expect(struct client *client, const char *text) {
  const char *actual = client_take(client, strlen(text));
  if (strncmp(actual, text, strlen(text)) != 0)
    FAIL("expected \"%s\" but got \"%.200s\"", text, actual);
}

void client_expect_bulk(struct client *client, int count) {
  for (int i = 0; i < count; i++)
    EXPECT_MEM(client_take(client, BULK_SIZE), bulk_buffer()->base, BULK_SIZE);
}

size_t client_read_all(struct client *client) {
  while (!client->ended)
    read_more(client);
  return client->size - client->taken;
}

void client_expect_end(struct client *client) {
  EXPECT_EQ(client_read_all(client), 0);
  EXPECT_ERROR(client->ended, UV_EOF);
  client_close(client);
}

static void on_closed(uv_handle_t *handle) {
  handle->data = NULL;
}

static void await_close(struct client *client) {
  RUN_UNTIL(test_loop(), !client->tcp.data);
  free(client->bytes);
}

void client_close(struct client *client) {
  CLOSE(&client->tcp, on_closed);
  await_close(client);
}

void client_reset(struct client *client) {
  EXPECT_OK(uv_tcp_close_reset(&client->tcp, on_closed));
  await_close(client);
}

int client_meet_greeter(struct client *client, int port) {
  client_connect(client, port);
  client_expect(client, "Hello from ");
  client_take_through(client, " ");
  int number = atoi(client_take_through(client, "\n"));
  client_send(client, "echo");
  client_expect(client, "echo");
  return number;
}
