/* Percentiles in constant space. */
#include "observe/histogram.h"

#include "test.h"

static struct histogram histogram;

static void expect_just_above(uint64_t estimate, uint64_t truth) {
  EXPECT(estimate >= truth);
  EXPECT(estimate - truth <= truth / HISTOGRAM_STEPS);
}

TEST_BARE(percentiles_are_never_below_the_truth_and_at_most_a_sixteenth_above) {
  for (uint64_t unit = 1; unit < UINT64_MAX / 1000; unit += unit / 3 + 1) {
    memset(&histogram, 0, sizeof histogram);
    for (uint64_t i = 100; i > 0; i--)
      histogram_add(&histogram, i * unit);
    xuv_percentiles_t summary = histogram_summary(&histogram);
    expect_just_above(summary.p50, 50 * unit);
    expect_just_above(summary.p90, 90 * unit);
    expect_just_above(summary.p99, 99 * unit);
    EXPECT(summary.max == 100 * unit && summary.count == 100);
  }
}

TEST_BARE(the_least_and_the_greatest_value_have_a_bucket) {
  histogram_add(&histogram, 0);
  histogram_add(&histogram, UINT64_MAX);
  EXPECT(histogram_summary(&histogram).p50 == 0);
  EXPECT(histogram_summary(&histogram).p99 == UINT64_MAX);
}
