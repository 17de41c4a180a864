/* examples/kv_store */
#include "support/program.h"

static struct job job;

static const char *failing_output(char **command) {
  job_prepare(&job, command);
  EXPECT_OK(job_start(&job));
  job_finish(&job);
  EXPECT_EQ(job.status, 1);
  return job.text;
}

TEST(without_the_bug_every_seed_passes) {
  bool is_slow = under_sanitizer() || under_qemu() || under_wine();
  char **command = example_command("kv_store", "simulate", "1", is_slow ? "30" : "1000", NULL);
  EXPECT_STR(example_output(command),
             is_slow ? "Seeds that pass: 30.\n" : "Seeds that pass: 1000.\n");
}

TEST(a_sweep_finds_the_bug_and_its_seed_replays_it) {
  char first[JOB_TEXT_SIZE], seed[16];
  memcpy(first, failing_output(example_command("kv_store", "simulate-bug", "1", "1000", NULL)),
         sizeof first);
  EXPECT_WITHIN(first, "was acknowledged, and is lost");
  EXPECT_EQ(sscanf(first, "Seed %15[0-9]:", seed), 1);
  EXPECT_STR(failing_output(example_command("kv_store", "simulate-bug", seed, "1", "line", NULL)),
             first);
  EXPECT_STR(example_output(example_command("kv_store", "simulate", seed, "1", NULL)),
             "Seeds that pass: 1.\n");
}

TEST(on_real_sockets_a_value_outlasts_the_replicas_that_stored_it) {
  static struct job replicas[3];
  static char *const logs[] = {"a", "b", "c"};
  char ports[3][8];
  for (int round = 0; round < 2; round++) {
    for (int i = 0; i < 3; i++) {
      char **command = example_command("kv_store", "serve", "0", logs[i], NULL);
      (void)snprintf(ports[i], sizeof ports[i], "%d", server_start(&replicas[i], command));
    }
    server_stop(&replicas[round]);
    char **command = example_command("kv_store", round == 0 ? "put" : "get", ports[0], ports[1],
                                     ports[2], "color", round == 0 ? "deep blue" : NULL, NULL);
    EXPECT_STR(example_output(command), "deep blue\n");
    server_stop(&replicas[1 - round]);
    server_stop(&replicas[2]);
  }
}

TEST(bad_arguments_are_refused) {
  expect_complaint(example_command("kv_store", NULL), 2, "usage");
  expect_complaint(example_command("kv_store", "simulate", "x", "1", NULL), 2, "usage");
  expect_complaint(example_command("kv_store", "get", "1", "2", "3", "a key of 17 bytes", NULL), 2,
                   "at most 15");
}
