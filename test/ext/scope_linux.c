/* Scopes with look-ups that are running, against a name server of the test's own that never
 * answers, and across a fork. */
#include <sys/wait.h>
#include <unistd.h>
#include <xuv.h>

#include "gate.h"
#include "namespaces.h"
#include "network.h"

static const char gives_up_soon[] = "nameserver 127.0.0.1\noptions timeout:1 attempts:1\n";

static xuv_scope_t scope;
static uv_udp_t name_server;
static bool was_asked;

static void on_query(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                     const struct sockaddr *from, unsigned flags) {
  (void)udp, (void)buffer, (void)from, (void)flags;
  was_asked |= size > 0;
}

static void start_network(uv_loop_t *loop, const char *resolver) {
  enter_namespaces();
  overlay_file("/etc/resolv.conf", resolver);
  if (access("/etc/nsswitch.conf", F_OK) == 0)
    overlay_file("/etc/nsswitch.conf", "hosts: dns\n");
  EXPECT_OK(uv_udp_init(loop, &name_server));
  EXPECT_OK(uv_udp_bind(&name_server, loopback(53), 0));
  EXPECT_OK(uv_udp_recv_start(&name_server, lend_buffer, on_query));
  EXPECT_OK(xuv_scope_init(loop, &scope, note_close));
}

static void on_addresses(uv_getaddrinfo_t *request, int status, struct addrinfo *addresses) {
  EXPECT(!addresses);
  note_status(NULL, "lookup", status);
  free(request);
}

static void on_names(uv_getnameinfo_t *request, int status, const char *host, const char *service) {
  EXPECT(!host && !service);
  note_status(NULL, "lookup", status);
  free(request);
}

static unsigned running_jobs(void) {
  xuv_pool_info_t info;
  EXPECT_OK(xuv_pool_info(xuv_default_pool(), &info));
  return info.running;
}

/* The worker comes back to a request that has been freed. */
static void expect_abandoned(uv_loop_t *loop, void *request) {
  EXPECT_OK(xuv_scope_add_req(&scope, request));
  RUN_UNTIL(loop, was_asked);
  EXPECT_ERROR(uv_cancel(request), UV_EBUSY);
  EXPECT_OK(xuv_scope_end(&scope, 0));
  AWAIT_NOTES(loop, "lookup:EAI_CANCELED close");
  close_all(loop);
  SLEEP_UNTIL(running_jobs() == 0);
  settle(loop);
  EXPECT_NOTES("");
}

TEST(a_running_search_for_addresses_is_abandoned) {
  start_network(loop, gives_up_soon);
  uv_getaddrinfo_t *request = malloc(sizeof *request);
  EXPECT_OK(uv_getaddrinfo(loop, request, on_addresses, "silent.test", "80", NULL));
  expect_abandoned(loop, request);
}

TEST(a_running_search_for_names_is_abandoned_while_it_is_traced) {
  struct sockaddr_in address;
  start_network(loop, gives_up_soon);
  EXPECT_OK(xuv_trace_start("trace.json"));
  uv_getnameinfo_t *request = malloc(sizeof *request);
  EXPECT_OK(uv_ip4_addr("127.1.2.3", 80, &address));
  EXPECT_OK(uv_getnameinfo(loop, request, on_names, (struct sockaddr *)&address, NI_NAMEREQD));
  expect_abandoned(loop, request);
  EXPECT_OK(xuv_trace_stop());
}

TEST(the_loop_does_not_wait_for_the_lookups_of_a_connect_by_name) {
  uv_tcp_t client;
  uv_connect_t connect = {0};
  start_network(loop, "nameserver 127.0.0.1\noptions timeout:30 attempts:5\n");
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(xuv_scope_add_handle(&scope, HANDLE_OF(&client), NULL));
  EXPECT_OK(xuv_tcp_connect_name(&connect, &client, "silent.test", "80", note_connect));
  RUN_UNTIL(loop, was_asked);
  EXPECT_OK(xuv_scope_end(&scope, 0));
  uv_unref(HANDLE_OF(&name_server));
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("connect:ECANCELED close");
  close_all(loop);
}

TEST(a_forked_child_does_not_wait_for_the_job_that_its_parent_has) {
  uv_work_t work = {0};
  int status;
  EXPECT_OK(xuv_scope_init(loop, &scope, note_close));
  EXPECT_OK(uv_queue_work(loop, &work, blocked_job, note_work));
  EXPECT_OK(xuv_scope_add_req(&scope, (uv_req_t *)&work));
  gate_await(1);
  EXPECT_OK(xuv_scope_end(&scope, 0));
  pid_t child = fork();
  if (child == 0) {
    EXPECT_OK(uv_loop_fork(loop));
    AWAIT_NOTES(loop, "work:ECANCELED close");
    _exit(0);
  }
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  gate_open();
  AWAIT_NOTES(loop, "work:ok close");
}
