/* examples/loop_per_core.c */
#include "support/client.h"
#include "support/program.h"
#include "systems.h"

#include <signal.h>

static struct job server;
static struct client client;

TEST(every_loop_takes_a_share_of_the_clients) {
  int port = server_start(&server, example_command("loop_per_core", "0", "3", NULL));
  int loops = atoi(server.text + strlen("Loops: "));
#if defined(__linux__) || defined(__FreeBSD__)
  EXPECT_EQ(loops, on_macos() ? 1 : 3);
#endif
  int unseen = (1 << loops) - 1;
  for (int i = 0; i < 200 && unseen; i++) {
    int number = client_meet_greeter(&client, port);
    EXPECT(number >= 1 && number <= loops);
    unseen &= ~(1 << (number - 1));
    client_shut_down(&client);
    client_expect_end(&client);
  }
  EXPECT_EQ(unseen, 0);
  server_stop(&server);
}

TEST(an_interrupt_winds_every_loop_down) {
  SKIP_IF(on_windows(), "no signal can be sent");
  client_meet_greeter(&client, server_start(&server, example_command("loop_per_core", "0", NULL)));
  EXPECT_OK(uv_process_kill(&server.process, SIGINT));
  client_expect_end(&client);
  job_finish(&server);
  EXPECT_EQ(server.signal, 0);
  EXPECT_EQ(server.status, 0);
}
