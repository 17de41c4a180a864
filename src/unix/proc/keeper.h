/* The keeper of a process tree: a fork of this process that starts the child, and stays to signal
 * its descendants. Being another process, it can still kill them once we have been killed.
 *
 * It and its parent talk over a stream socket. The parent sends a byte to say that the child may
 * start, then a byte for each signal, and ends its side to end the tree. The keeper sends an int,
 * the child's id or an error, and later another: its exit status, or its signal negated. It exits
 * when the tree is gone. */
#ifndef XUV_UNIX_PROC_KEEPER_H
#define XUV_UNIX_PROC_KEEPER_H

#include "proc/launch.h"

/* Called after fork(), with every signal blocked. */
_Noreturn void keeper_run(struct launch *launch, int channel, pid_t parent);

/* What each system does for it in its own way */

/* Has orphans among this process's descendants become its children, if the system can do that and
 * can list them. */
bool descendants_adopt(void);

/* Signals each descendant once; many are likely to be in `group`. Returns 1 if any that could be
 * signalled is a child, zombies included, and otherwise 0; or an error. */
int descendants_signal(pid_t group, int signum);

void descriptors_close_from(int first);

#endif
