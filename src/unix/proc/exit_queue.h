/* The kernel's way, where it has one, to say which process has ended. A queue is a descriptor that
 * is readable while it has an exit to give. Any failure leaves the caller to find out by asking. */
#ifndef XUV_UNIX_PROC_EXIT_QUEUE_H
#define XUV_UNIX_PROC_EXIT_QUEUE_H

#include <sys/types.h>

#include "base/base.h"

struct exit_entry {
  pid_t pid;
  bool shared; /* the queue may have other entries for this process */
  int fd;      /* what the entry holds open, or -1; the caller closes it */
};

/* Whether SIGCHLD may be taken over for a child that the queue cannot serve. Programs written for
 * kqueue expect it to be left to them. */
bool exit_queue_may_use_sigchld(void);

/* Returns a descriptor or an error. */
int exit_queue_open(void);

int exit_queue_add(int queue, struct exit_entry *entry);
void exit_queue_remove(int queue, struct exit_entry *entry);

/* In a forked child: lets go of the parent's queue, or of what an entry held open. */
void exit_queue_disown(int fd);

/* An entry whose process has ended, or NULL. Remove it before asking again. */
struct exit_entry *exit_queue_next(int queue);

#endif
