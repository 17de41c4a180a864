/* A simulated world: its hosts, sockets, lookups, jobs and files. */
#include <xuv.h>

#include "network.h"
#include "scenario.h"

static xuv_world_t *world;
static xuv_host_t *host;
static FILE *timeline;

static void destroy_world(void) {
  EXPECT_OK(xuv_world_destroy(world));
  if (timeline)
    (void)fclose(timeline);
  timeline = NULL;
}

static uv_loop_t *open_host(void) {
  world = NULL;
  at_end(destroy_world);
  allow_error(UV_ENOMEM); /* whatever keeps the default pool from being made */
  faults_begin();
  TRY(xuv_world_create(&world, 1));
  TRY(xuv_host_create(world, &host, &(xuv_host_options_t){.name = "host"}));
  return xuv_host_loop(host);
}

static void run_out(void) {
  xuv_world_run(world, XUV_FOREVER);
  abandon_if_failed();
}

static void observe_connect(uv_connect_t *request, int status) {
  (void)request;
  observe(status, "a connect");
}

static void observe_write(uv_write_t *request, int status) {
  (void)request;
  observe(status, "a write");
}

SCENARIO(simulated_tcp) {
  static uv_tcp_t server, client, accepted;
  static uv_connect_t connect;
  static uv_write_t write;
  static struct inbox inbox;
  uv_buf_t text = text_part(0, TEXT_SIZE);
  allow_error(UV_EAI_MEMORY);
  allow_error(UV_ETIMEDOUT);    /* a SYN that finds no memory is dropped */
  allow_error(UV_ECONNREFUSED); /* the other family's attempt */
  uv_loop_t *own = open_host();
  MUST(uv_tcp_init(own, &server) || uv_tcp_init(own, &client) || uv_tcp_init(own, &accepted));
  TRY(uv_tcp_bind(&server, loopback(80), 0));
  TRY(uv_listen(STREAM_OF(&server), 1, NULL));
  TRY(xuv_tcp_connect_name(&connect, &client, "localhost", "80", observe_connect));
  run_out();
  TRY(uv_accept(STREAM_OF(&server), STREAM_OF(&accepted)));
  TRY(start_reading(&accepted, &inbox));
  TRY(uv_write(&write, STREAM_OF(&client), &text, 1, observe_write));
  run_out();
  await_text(&inbox, TEXT_SIZE);
}

SCENARIO(simulated_udp) {
  static uv_udp_t udp;
  struct sockaddr_in group;
  EXPECT((timeline = fopen("timeline", "w")));
  uv_loop_t *own = open_host();
  TRY(xuv_world_record(world, timeline));
  MUST(uv_udp_init(own, &udp) || uv_ip4_addr("239.1.1.1", 53, &group));
  TRY(uv_udp_bind(&udp, (struct sockaddr *)&group, 0));
  TRY(uv_udp_set_membership(&udp, "239.1.1.1", NULL, UV_JOIN_GROUP));
  TRY(uv_udp_try_send(&udp, text_buffer("x"), 1, (struct sockaddr *)&group));
  TRY(uv_udp_recv_start(&udp, lend_buffer, note_receive));
  run_out();
  EXPECT_NOTES(fault_has_harmed() && !*notes() ? "" : "receive:x");
}

static void observe_file_request(uv_fs_t *request) {
  observe(request->result, "a file request");
  uv_fs_req_cleanup(request);
}

SCENARIO(simulated_files) {
  static uv_fs_t request;
  uv_buf_t text = text_part(0, 10);
  create_text_file("file");
  uv_loop_t *own = open_host();
  uv_file file =
      (uv_file)TRY(uv_fs_open(own, &request, "file", UV_FS_O_WRONLY | UV_FS_O_TRUNC, 0, NULL));
  TRY(uv_fs_write(own, &request, file, &text, 1, -1, observe_file_request));
  run_out();
  TRY(uv_fs_copyfile(own, &request, "file", "copy", 0, NULL));
  MUST(xuv_host_crash(host));
  TRY(xuv_host_restart(host));
}
