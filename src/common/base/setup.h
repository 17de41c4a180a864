/* Preparing something for the whole process, once. Unlike with uv_once(), a failure is not final:
 * the next caller resumes at the step that failed. */
#ifndef XUV_BASE_SETUP_H
#define XUV_BASE_SETUP_H

#include "base/atomic.h"
#include "base/base.h"

/* All zero to begin with. */
struct setup {
  atomic_size_t steps_done;
  atomic_int holder; /* the process in which a thread is taking steps, or 0 */
};

/* Gives 0, or an error after undoing what it did. */
typedef int (*setup_step)(void);

int setup_run(struct setup *setup, const setup_step *steps, size_t count);

#endif
