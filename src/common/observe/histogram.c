/* A value's bucket is named by its five leading bits, and by how far down they must be shifted. */
#include "observe/histogram.h"

static size_t bucket_of(uint64_t value) {
  size_t shift = 0;
  for (; value / 2 >= HISTOGRAM_STEPS; value /= 2)
    shift++;
  return shift * HISTOGRAM_STEPS + (size_t)value;
}

static uint64_t largest_in(size_t bucket) {
  size_t shift = LARGER(bucket / HISTOGRAM_STEPS, 1) - 1;
  uint64_t leading = bucket - shift * HISTOGRAM_STEPS;
  return ((leading + 1) << shift) - 1;
}

void histogram_add(struct histogram *histogram, uint64_t value) {
  histogram->count++;
  histogram->largest = LARGER(histogram->largest, value);
  histogram->buckets[bucket_of(value)]++;
}

static uint64_t percentile(const struct histogram *histogram, unsigned percent) {
  uint64_t rank = (histogram->count * percent + 99) / 100;
  size_t bucket = 0;
  for (uint64_t seen = histogram->buckets[0]; seen < rank;)
    seen += histogram->buckets[++bucket];
  return SMALLER(largest_in(bucket), histogram->largest);
}

xuv_percentiles_t histogram_summary(const struct histogram *histogram) {
  return (xuv_percentiles_t){.count = histogram->count,
                             .p50 = percentile(histogram, 50),
                             .p90 = percentile(histogram, 90),
                             .p99 = percentile(histogram, 99),
                             .max = histogram->largest};
}
