/* Gives each test of a program the loop of a simulated host. */
#include <xuv.h>

#include "test.h"

static void run_in_a_world(void (*run)(uv_loop_t *loop)) {
  static xuv_world_t *world; /* a test that skips does not return */
  xuv_host_t *host;
  EXPECT_OK(xuv_world_create(&world, 1));
  EXPECT_OK(xuv_host_create(world, &host, &(xuv_host_options_t){.name = "host"}));
  run(xuv_host_loop(host));
  EXPECT_OK(xuv_world_destroy(world));
}

TEST_CONSTRUCTOR(simulate) {
  test_simulator = run_in_a_world;
}
