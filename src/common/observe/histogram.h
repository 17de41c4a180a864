/* Percentiles of durations, in constant space. All zero is empty. */
#ifndef XUV_OBSERVE_HISTOGRAM_H
#define XUV_OBSERVE_HISTOGRAM_H

#include "base/base.h"
#include "xuv.h"

/* Each doubling of the value is split into this many equal buckets. */
enum {
  HISTOGRAM_STEPS = 16
};

struct histogram {
  uint64_t count;
  uint64_t largest;
  uint64_t buckets[61 * HISTOGRAM_STEPS];
};

void histogram_add(struct histogram *histogram, uint64_t value);
xuv_percentiles_t histogram_summary(const struct histogram *histogram);

#endif
