/* examples/file_server, as a client sees it. */
#include "file_server.h"

TEST(one_connection_serves_many_requests) {
  serve();
  write_text("site/empty", "");
  client_connect(&client, port);
  client_send(&client, GET("/hello.txt"));
  expect_file(&client, "hello");
  EXPECT_WITHIN(head, "\r\nContent-Type: text/plain");
  EXPECT_WITHIN(head, " GMT\r\n");
  client_send(&client, GET("/missing"));
  client_take(&client, expect_head(&client, 404));
  client_send(&client, GET("/empty"));
  expect_file(&client, "");
  client_send(&client, "HEAD /hello.txt HTTP/1.1\r\nHost: a\r\n\r\n");
  EXPECT_EQ(expect_head(&client, 200), 5);
  client_send(&client, "GET / HTTP/1.1\r\nHost: a\r\nConnection: TE, Close\r\n\r\n");
  expect_file(&client, "front");
  EXPECT_WITHIN(head, "\r\nConnection: close\r\n");
  client_expect_end(&client);
  server_stop(&server);
}

TEST(http_1_0_keeps_a_connection_only_on_request) {
  serve();
  client_connect(&client, port);
  client_send(&client, "GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\nGET / HTTP/1.0\r\n\r\n");
  expect_file(&client, "front");
  expect_file(&client, "front");
  client_expect_end(&client);
  server_stop(&server);
}

TEST(pipelined_requests_are_answered_in_order_past_the_input_buffer) {
  serve();
  client_connect(&client, port);
  for (int i = 0; i < 300; i++)
    client_send(&client, GET("/hello.txt") GET("/docs/"));
  client_shut_down(&client);
  for (int i = 0; i < 300; i++) {
    expect_file(&client, "hello");
    expect_file(&client, "docs");
  }
  client_expect_end(&client);
  server_stop(&server);
}

TEST(a_request_may_come_a_byte_at_a_time) {
  serve();
  client_connect(&client, port);
  for (const char *next = GET("/hello.txt"); *next; next++) {
    client_write(&client, next, 1);
    run_for(loop, 1);
  }
  expect_file(&client, "hello");
  client_close(&client);
  server_stop(&server);
}

TEST(requests_are_understood_as_people_type_them) {
  serve();
  write_text("site/a b+c.txt", "spaced");
  expect_answer("GET /hello.txt HTTP/1.0\n\n", 200, "hello");
  expect_answer("\r\nGET  /hello.txt  HTTP/1.1 \nhOsT:a\n\n", 200, "hello");
  expect_answer("GET / HTTP/1.1\nHost: a\nContent-Length: 0\nCookie: \xc3\xa9\n\n", 200, "front");
  expect_answer(GET("/hello.txt?v=../2"), 200, "hello");
  expect_answer(GET("/hello.txt#top"), 200, "hello");
  expect_answer(GET("//docs//"), 200, "docs");
  expect_answer(GET("/a%20b+c%2Etxt"), 200, "spaced");
  expect_answer(GET("http://localhost:8000/hello.txt"), 200, "hello");
  expect_answer(GET("HTTP://localhost"), 200, "front");
  expect_answer(GET("/hello.txt/"), 404, NULL);
  server_stop(&server);
}

TEST(a_folder_without_its_slash_is_redirected) {
  serve();
  make_folder("site/docs/my notes");
  expect_answer(GET("/docs"), 301, NULL);
  EXPECT_WITHIN(head, "\r\nLocation: docs/\r\n");
  expect_answer(GET("/docs/my%20notes"), 301, NULL);
  EXPECT_WITHIN(head, "\r\nLocation: my%20notes/\r\n");
  expect_answer(GET("/docs/my%20notes/"), 404, NULL);
  server_stop(&server);
}

TEST(no_spelling_of_a_path_leaves_the_folder) {
  static const char *const requests[] = {
      GET("/../secret.txt"),    GET("/docs/../../secret.txt"), GET("/%2e%2E/secret.txt"),
      GET("/..%2fsecret.txt"),  GET("/..\\secret.txt"),        GET("/..%5csecret.txt"),
      GET("/..%20/secret.txt"), GET("http://a/../secret.txt"), GET("/.."),
      GET("/C:/secret.txt"),    GET("/hello.txt::$DATA"),      GET("/docs/NUL.txt")};
  serve();
  for (size_t i = 0; i < COUNT_OF(requests); i++)
    expect_answer(requests[i], 403, NULL);
  expect_answer(GET("/%252e%252e/secret.txt"), 404, NULL);
  server_stop(&server);
}

TEST(malformed_requests_get_400_and_nothing_more) {
  static const char *const requests[] = {"hello\r\n" GET("/"),
                                         "GET /\r\n",
                                         "GET / HTTP/2.0\r\n\r\n",
                                         "GET / HTTP/1.1\r\n\r\n",
                                         "GET / HTTP/1.1\r\nHost: a\r\nHost: b\r\n\r\n",
                                         "GET / HTTP/1.1\r\nHost : a\r\n\r\n",
                                         "GET / HTTP/1.1\r\nHost: a\r\n folded\r\n\r\n",
                                         "GET / HTTP/1.1\r\nHost: a\rb\r\n\r\n",
                                         "GET / HTTP/1.0\r\nContent-Length: -1\r\n\r\n",
                                         GET("../secret.txt"),
                                         GET("/a b"),
                                         GET("/%zz"),
                                         GET("/%2"),
                                         GET("/hello.txt%00.html")};
  serve();
  for (size_t i = 0; i < COUNT_OF(requests); i++)
    expect_answer(requests[i], 400, NULL);
  server_stop(&server);
}

TEST(a_body_is_never_taken_for_a_request) {
  serve();
  expect_answer("POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 35\r\n\r\n" GET("/"), 405, NULL);
  EXPECT_WITHIN(head, "\r\nAllow: GET, HEAD\r\n");
  expect_answer("GET / HTTP/1.1\r\nHost: a\r\nContent-Length: 35\r\n\r\n" GET("/"), 413, NULL);
  expect_answer("GET / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 413,
                NULL);
  server_stop(&server);
}

static const char *padded(const char *before, size_t size, const char *after) {
  static char text[110000];
  size_t start = (size_t)snprintf(text, sizeof text, "%s", before);
  memset(text + start, 'a', size);
  snprintf(text + start + size, sizeof text - start - size, "%s", after);
  return text;
}

TEST(oversized_requests_are_told_so_before_the_close) {
  serve();
  expect_answer(padded("GET /", 2000, " HTTP/1.0\r\n\r\n"), 414, NULL);
  expect_answer(padded("GET /", 100000, " HTTP/1.0\r\n\r\n"), 414, NULL);
  expect_answer(padded("GET / HTTP/1.0\r\nCookie: ", 100000, "\r\n\r\n"), 431, NULL);
  expect_answer(padded("GET / HTTP/1.0\r\nCookie: ", 8000, "\r\n\r\n"), 200, "front");
  server_stop(&server);
}

TEST(silent_and_unfinished_connections_time_out) {
  struct client unfinished;
  serve_with("--idle-ms", "200");
  uint64_t start = uv_hrtime();
  client_connect(&client, port);
  client_connect(&unfinished, port);
  client_send(&unfinished, "GET / HT");
  client_expect_end(&client);
  EXPECT_GE(uv_hrtime() - start, 150 * 1000000);
  EXPECT_EQ(client_read_all(&unfinished), 0);
  client_close(&unfinished);
  server_stop(&server);
}

TEST(a_trickle_of_bytes_does_not_hold_a_connection) {
  serve_with("--idle-ms", "200");
  client_connect(&client, port);
  uv_buf_t byte = uv_buf_init("a", 1);
  for (int sent = 0; uv_try_write(STREAM_OF(&client.tcp), &byte, 1) == 1; sent++) {
    EXPECT_LT(sent, 1000);
    run_for(loop, 10);
  }
  EXPECT_EQ(client_read_all(&client), 0);
  client_close(&client);
  server_stop(&server);
}

TEST(a_busy_connection_outlasts_the_idle_timeout_and_then_meets_it) {
  serve_with("--idle-ms", "700");
  client_connect(&client, port);
  for (uint64_t start = uv_hrtime(); uv_hrtime() - start < 900 * 1000000;) {
    run_for(loop, 10);
    client_send(&client, GET("/"));
    expect_file(&client, "front");
  }
  client_expect_end(&client);
  server_stop(&server);
}

TEST(a_slow_download_holds_up_nobody_and_arrives_whole) {
  serve();
  begin_download();
  expect_answer(GET("/hello.txt"), 200, "hello");
  client_send(&client, GET("/"));
  client_expect_bulk(&client, 1);
  expect_file(&client, "front");
  client_close(&client);
  server_stop(&server);
}

TEST(a_client_that_sends_without_reading_is_held_back_and_may_vanish) {
  serve();
  begin_download();
  client_flood(&client, 6);
  client_close(&client);
  expect_answer(GET("/hello.txt"), 200, "hello");
  server_stop(&server);
}

TEST(it_listens_on_loopback_unless_told_otherwise) {
  serve();
  EXPECT_WITHIN(server.text, "Listening on http://127.0.0.1:");
  server_stop(&server);
  SKIP_IF(!has_ipv6(), "no IPv6 on loopback");
  port = server_start(
      &server, example_command(server_name(), "--host", "::1", "--port", "0", "site/", NULL));
  EXPECT_OK(client_try(&client, loopback6(port)));
  client_send(&client, GET("/"));
  expect_file(&client, "front");
  client_close(&client);
  server_stop(&server);
}

static void expect_service_by_threads(const char *spread) {
  serve_with_threads(spread);
  begin_download();
  for (int i = 0; i < 7; i++)
    expect_answer(GET("/hello.txt"), 200, "hello");
  client_expect_bulk(&client, 1);
  client_close(&client);
  server_stop(&server);
}

TEST(threads_get_their_clients_by_a_shared_port_where_that_balances_and_else_by_hand_over) {
  bool balances = kernel_balances_ports();
  if (!balances && !can_hand_over()) {
    expect_complaint(example_command(server_name(), "--threads", "2", "--port", "0", ".", NULL), 1,
                     "without file_server_xuv");
    return;
  }
  expect_service_by_threads("port");
  EXPECT_WITHIN(server.text, balances ? "3 threads, by a shared port" : "3 threads, by hand-over");
}

TEST(bad_arguments_are_explained) {
  const char *name = server_name();
  write_text("plain", "");
  EXPECT_WITHIN(example_output(example_command(name, "--help", NULL)), "usage:");
  expect_complaint(example_command(name, NULL), 2, "usage:");
  expect_complaint(example_command(name, ".", "--port", NULL), 2, "bad argument: --port");
  expect_complaint(example_command(name, "--port", "8o", ".", NULL), 2, "bad argument: --port 8o");
  expect_complaint(example_command(name, "--threads", "0", ".", NULL), 2,
                   "bad argument: --threads");
  expect_complaint(example_command(name, "missing", NULL), 1, "cannot serve missing: no such");
  expect_complaint(example_command(name, "plain", NULL), 1, "not a directory");
  expect_complaint(example_command(name, "--host", "1.2.3", ".", NULL), 1,
                   "cannot listen on 1.2.3");
}
