/* Starting a process. */
#ifndef XUV_WIN_PROC_LAUNCH_H
#define XUV_WIN_PROC_LAUNCH_H

#include "win.h"

/* `terminal` may be NULL. The handle `*process` is the caller's to close. */
int launch_program(const uv_process_options_t *options, HPCON terminal, HANDLE *process);

#endif
