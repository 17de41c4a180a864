/* examples/file_server with links, FIFOs, signals and load. */
#include "file_server.h"
#include "systems.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

TEST(no_symbolic_link_is_followed) {
  serve();
  EXPECT_OK(symlink("../secret.txt", "site/file"));
  EXPECT_OK(symlink("..", "site/up"));
  EXPECT_OK(symlink(test_folder(), "site/docs/absolute"));
  make_folder("site/trap");
  EXPECT_OK(symlink("../../secret.txt", "site/trap/index.html"));
  expect_answer(GET("/file"), 403, NULL);
  expect_answer(GET("/up"), 403, NULL);
  expect_answer(GET("/up/secret.txt"), 403, NULL);
  expect_answer(GET("/up%2Fsecret.txt"), 403, NULL);
  expect_answer(GET("/docs/absolute/secret.txt"), 403, NULL);
  expect_answer(GET("/trap/"), 403, NULL);
  server_stop(&server);
}

TEST(a_fifo_is_not_waited_for) {
  serve();
  EXPECT_OK(mkfifo("site/fifo", 0600));
  expect_answer(GET("/fifo"), 404, NULL);
  server_stop(&server);
}

TEST(a_file_that_shrinks_ends_its_connection) {
  serve();
  begin_download();
  EXPECT_OK(truncate("site/bulk.bin", 0));
  EXPECT_LT(client_read_all(&client), BULK_SIZE);
  client_close(&client);
  server_stop(&server);
}

static void expect_clean_exit(void) {
  job_finish(&server);
  EXPECT_EQ(server.signal, 0);
  EXPECT_EQ(server.status, 0);
}

/* The end of an idle connection shows that the signal has been handled. */
static void interrupt(void) {
  struct client idle;
  client_connect(&idle, port);
  client_send(&idle, GET("/"));
  expect_file(&idle, "front");
  EXPECT_OK(uv_process_kill(&server.process, SIGINT));
  client_expect_end(&idle);
}

TEST(threads_stop_cleanly_and_let_a_download_finish) {
  if (can_hand_over())
    serve_with_threads("hand-over");
  else
    serve_with("--threads", kernel_balances_ports() ? "3" : "1");
  expect_answer(GET("/"), 200, "front"); /* so that the download is not the first thread's */
  begin_download();
  interrupt();
  client_expect_bulk(&client, 1);
  client_expect_end(&client);
  expect_clean_exit();
}

TEST(a_stop_takes_no_new_client_and_lets_a_download_finish) {
  struct client late;
  serve();
  begin_download();
  interrupt();
  EXPECT_ERROR(client_try(&late, loopback(port)), UV_ECONNREFUSED);
  client_close(&late);
  client_expect_bulk(&client, 1);
  client_expect_end(&client);
  expect_clean_exit();
}

TEST(a_stalled_download_times_out_and_so_cannot_hold_up_a_stop) {
  serve_with("--idle-ms", "500");
  begin_download();
  EXPECT_OK(uv_process_kill(&server.process, SIGTERM));
  expect_clean_exit();
  EXPECT_LT(client_read_all(&client), BULK_SIZE);
  client_close(&client);
}

TEST(a_second_signal_stops_at_once) {
  serve();
  begin_download();
  interrupt();
  EXPECT_OK(uv_process_kill(&server.process, SIGTERM));
  job_finish(&server);
  EXPECT_EQ(server.signal, SIGTERM);
  client_close(&client);
}

TEST(wrk_sees_no_error_with_as_many_connections_as_the_demo_makes) {
  static struct job wrk;
  struct rlimit limit;
  char url[64];
  EXPECT_OK(getrlimit(RLIMIT_NOFILE, &limit));
  limit.rlim_cur = 4096;
  SKIP_IF(setrlimit(RLIMIT_NOFILE, &limit) != 0, "too few descriptors");
  SKIP_IF(under_qemu() || under_tsan(), "1,000 connections are too slow here");
  /* NOLINTNEXTLINE(cert-env33-c,bugprone-command-processor) */
  SKIP_IF(system("command -v wrk >/dev/null") != 0, "wrk is not installed");
  serve();
  write_file("site/4k.bin", bulk_buffer()->base, 4096);
  snprintf(url, sizeof url, "http://127.0.0.1:%d/4k.bin", port);
  char *connections = on_bsd() ? "-c128" : "-c1000";
  job_prepare(&wrk, (char *[]){"wrk", "-t1", connections, "-d1s", "--timeout", "30s", url, NULL});
  EXPECT_OK(job_start(&wrk));
  job_finish(&wrk);
  EXPECT_WITHIN(wrk.text, "Requests/sec");
  if (strstr(wrk.text, "Socket errors") || strstr(wrk.text, "Non-2xx"))
    FAIL("%s", wrk.text);
  expect_answer(GET("/"), 200, "front");
  server_stop(&server);
}
