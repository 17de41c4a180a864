/* Starting a process. */
#ifndef XUV_WIN_PROC_LAUNCH_H
#define XUV_WIN_PROC_LAUNCH_H

#include "seam/child.h"
#include "win.h"

#define KILLED_EXIT_CODE 1

/* `terminal` may be NULL, and so may `job`, in which the process starts. The handle `*process` is
 * the caller's to close. */
int launch_program(const uv_process_options_t *options, HPCON terminal, HANDLE job,
                   HANDLE *process);

/* As child_spawn(), in `job` unless that is NULL. */
int launch_child(uv_process_t *owner, const uv_process_options_t *options,
                 const xuv_pty_options_t *pty, HANDLE job, struct child **result);

/* 0 for a signal that can be sent, and otherwise the error of uv_kill(). */
int signal_check(int signum);

#endif
