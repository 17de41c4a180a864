/* One end of a TCP connection, which reads only while the test waits for something from it. */
#ifndef TEST_EXAMPLES_CLIENT_H
#define TEST_EXAMPLES_CLIENT_H

#include "network.h"

struct client {
  uv_tcp_t tcp;
  uv_shutdown_t shutdown;
  char *bytes; /* All that has been read, and a terminator. */
  size_t size;
  size_t capacity;
  size_t taken;
  int ended; /* What ended the input, or 0. */
};

/** Gives the status of the connect. The client must be closed in any case. */
int client_try(struct client *client, const struct sockaddr *address);
void client_connect(struct client *client, int port);
void client_accept(struct client *client, uv_tcp_t *listener);

/** Queues `bytes`, which must outlive the write. */
void client_write(struct client *client, const void *bytes, size_t size);
void client_send(struct client *client, const char *text);
void client_shut_down(struct client *client);

/** Writes bulk_buffer() `count` times, and asserts that the other end stops taking it. */
void client_flood(struct client *client, int count);

/** These wait for the next `size` bytes, or for those up to and including `mark`, and give them.
 *  They are valid until the client next reads. */
const char *client_take(struct client *client, size_t size);
const char *client_take_through(struct client *client, const char *mark);

void client_expect(struct client *client, const char *text);
void client_expect_bulk(struct client *client, int count);

/** Reads to the end, and gives the number of bytes not yet taken. */
size_t client_read_all(struct client *client);

/** Asserts an orderly end, with nothing more before it, and closes. */
void client_expect_end(struct client *client);
void client_close(struct client *client);
void client_reset(struct client *client);

/** Connects to examples/greeter.h, tries its echo, and gives the number that ends its greeting. */
int client_meet_greeter(struct client *client, int port);

#endif
