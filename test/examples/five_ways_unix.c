/* examples/five_ways_unix.c */
#include "support/program.h"

TEST(every_way_reads_the_same_message) {
  EXPECT_STR(example_output(example_command("five_ways_unix", NULL)),
             "blocking: hello\nnon-blocking: hello\nmultiplexed: hello\nsignal-driven: hello\n"
             "asynchronous: hello\n");
}
