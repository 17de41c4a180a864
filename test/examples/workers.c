/* examples/workers.c */
#include "support/client.h"
#include "support/program.h"

#include <signal.h>
#include <xuv.h>

static struct job parent;
static struct client client;
static int port;

static void start(void) {
  SKIP_IF(under_qemu(), "the example cannot start itself");
  port = server_start(&parent, example_command("workers", "0", "2", NULL));
}

/* Gives the id of the process that served. The end shows that the parent kept no copy. */
static int visit(void) {
  int pid = client_meet_greeter(&client, port);
  client_shut_down(&client);
  client_expect_end(&client);
  EXPECT_NE(pid, parent.process.pid);
  return pid;
}

TEST(workers_take_clients_in_turn) {
  start();
  int first = visit();
  int second = visit();
  EXPECT_NE(first, second);
  EXPECT_EQ(visit(), first);
  EXPECT_EQ(visit(), second);
  server_stop(&parent);
}

TEST(a_worker_that_dies_is_passed_over_and_then_replaced) {
  start();
  int victim = visit();
  int survivor = visit();
  EXPECT_OK(uv_kill(victim, SIGKILL));
  await_output(&parent, "ended", 1);
  int pid;
  while ((pid = visit()) == survivor)
    run_for(loop, 20);
  EXPECT_NE(pid, victim);
  server_stop(&parent);
}

static void note_end(uv_process_t *watch, int64_t status, int signal) {
  (void)status, (void)signal;
  note("ended");
  CLOSE(watch, NULL);
}

TEST(a_worker_outlives_its_parent_only_to_finish_with_its_clients) {
  uv_process_t watch;
  SKIP_IF(on_windows(), "children end with their parent");
  start();
  EXPECT_OK(xuv_process_watch(loop, &watch, client_meet_greeter(&client, port), note_end));
  server_stop(&parent);
  client_send(&client, "still");
  client_expect(&client, "still");
  client_close(&client);
  AWAIT_NOTES(loop, "ended");
  close_all(loop);
}
