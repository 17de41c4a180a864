/* Fixtures for the file server, in the build that FILE_SERVER names. */
#ifndef TEST_EXAMPLES_FILE_SERVER_H
#define TEST_EXAMPLES_FILE_SERVER_H

#include "support/client.h"
#include "support/program.h"

#define GET(target) "GET " target " HTTP/1.1\r\nHost: localhost\r\n\r\n"

static struct job server;
static struct client client;
static int port;

/** The head of the latest reply. */
static char head[2048];

static inline const char *server_name(void) {
  const char *name = getenv("FILE_SERVER");
  return name ? name : "file_server";
}

static inline void make_site(void) {
  make_folder("site");
  make_folder("site/docs");
  write_text("site/index.html", "front");
  write_text("site/hello.txt", "hello");
  write_text("site/docs/index.html", "docs");
  write_text("secret.txt", "secret");
}

static inline void serve_with(const char *option, const char *value) {
  make_site();
  port = server_start(&server,
                      example_command(server_name(), "site", "--port", "0", option, value, NULL));
}

static inline bool can_hand_over(void) {
  return strcmp(server_name(), "file_server") != 0;
}

static inline bool kernel_balances_ports(void) {
  uv_tcp_t probe;
  EXPECT_OK(uv_tcp_init(test_loop(), &probe));
  int error = uv_tcp_bind(&probe, loopback(0), UV_TCP_REUSEPORT);
  close_all(test_loop());
  return error == 0;
}

/** `spread` is "port" or "hand-over". */
static inline void serve_with_threads(const char *spread) {
  make_site();
  port = server_start(&server, example_command(server_name(), "site", "--port", "0", "--threads",
                                               "3", "--spread", spread, NULL));
}

static inline void serve(void) {
  serve_with(NULL, NULL);
}

/** Takes the head of a reply, and gives the length that it promises. */
static inline size_t expect_head(struct client *from, int status) {
  size_t start = from->taken;
  const char *text = client_take_through(from, "\r\n\r\n");
  snprintf(head, sizeof head, "%.*s", (int)(from->taken - start), text);
  if (strncmp(head, "HTTP/1.1 ", 9) != 0 || atoi(head + 9) != status)
    FAIL("expected %d but got %s", status, head);
  EXPECT_WITHIN(head, "\r\nContent-Length: ");
  return (size_t)atol(strstr(head, "Content-Length: ") + strlen("Content-Length: "));
}

static inline void expect_file(struct client *from, const char *text) {
  EXPECT_EQ(expect_head(from, 200), strlen(text));
  client_expect(from, text);
}

/** Asks on a connection of its own. `body` may be NULL. */
static inline void expect_answer(const char *request, int status, const char *body) {
  struct client asker;
  client_connect(&asker, port);
  client_send(&asker, request);
  client_shut_down(&asker);
  size_t size = expect_head(&asker, status);
  if (body)
    client_expect(&asker, body);
  else
    client_take(&asker, size);
  client_expect_end(&asker);
}

/** Connects `client` and asks for bulk_buffer(), which it does not read past the head. */
static inline void begin_download(void) {
  write_file("site/bulk.bin", bulk_buffer()->base, BULK_SIZE);
  client_connect(&client, port);
  client_send(&client, GET("/bulk.bin"));
  EXPECT_EQ(expect_head(&client, 200), BULK_SIZE);
}

#endif
