/* examples/kv_store */
#include "support/program.h"

TEST(without_the_bug_every_seed_passes) {
  bool is_slow = under_sanitizer() || under_qemu() || under_wine();
  EXPECT_STR(example_output(example_command("kv_store", "simulate", "1", is_slow ? "30" : "1000", NULL)),
             is_slow ? "30 seeds pass.\n" : "1000 seeds pass.\n");
}
