/* The time for which the machine is suspended. */
#ifndef XUV_SEAM_SUSPEND_H
#define XUV_SEAM_SUSPEND_H

#include "base/base.h"

struct loop;

/* A count that grows by the part of it that uv_hrtime() leaves out, to within SUSPEND_PRECISION.
 * UV_ENOTSUP if that is unknown. */
int suspend_uncounted(uint64_t *ns);

#define SUSPEND_PRECISION (NS_PER_MS / 4)

/* Has the loop call `ring` once, after `timeout` > 0 ns that include suspension, in place of any
 * earlier request. It does not keep the loop alive. Returns false if that cannot be done. */
bool suspend_alarm(struct loop *loop, uint64_t timeout, void (*ring)(struct loop *loop));

#endif
