/* A thread that makes one blocking call at a time, for what Windows cannot overlap. The pool
 * would not do: such a call may last for ever, and has to be interrupted. */
#ifndef XUV_WIN_PIPE_HELPER_H
#define XUV_WIN_PIPE_HELPER_H

#include "operation.h"

struct helper;

/* Makes one Win32 call, and returns its result. */
typedef BOOL (*helper_call)(struct operation *operation, DWORD *size);

/* Finishes a begun operation with the outcome of `call`. Starts `*helper` if it is NULL. */
void helper_run(struct helper **helper, struct operation *operation, helper_call call);

/* Returns once no call is under way. One that had to wait ends with UV_ECANCELED. */
void helper_interrupt(struct helper *helper);

/* Interrupts the thread, ends it, and sets `*helper` to NULL. Both accept a NULL helper. */
void helper_stop(struct helper **helper);

#endif
