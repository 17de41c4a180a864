/* What the sweep of the Windows back end adds to the one that it shares scenario.c with. */
#ifndef SWEEP_WINDOWS_H
#define SWEEP_WINDOWS_H

#include "../sweep/scenario.h"

/* Replaces the imports and the allocator, once for the process. */
void inject_install(void);

/* The call that made some handle which is still open, or NULL. */
const char *leaked_handle(void);
void forget_handles(void);

#endif
