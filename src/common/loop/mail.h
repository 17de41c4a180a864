/* Mail: the one way that other threads and signal handlers reach a loop. It is delivered on the
 * loop's thread, in the order sent, after an iteration's I/O callbacks, and a bounded batch at a
 * time. Mail alone does not keep a loop alive. */
#ifndef XUV_LOOP_MAIL_H
#define XUV_LOOP_MAIL_H

#include "base/atomic.h"
#include "base/base.h"

struct loop;

/* The sender owns the memory, and may send it again once `deliver` has begun. */
struct mail {
  struct mail *next;
  void (*deliver)(struct loop *loop, struct mail *mail);
};

struct mailbox {
  struct mail *first; /* collected and not yet delivered */
  struct mail **end;
  struct mail **unseen; /* where mail_intercept() goes on from */
  size_t count;         /* with those in `reversed` */

  /* What was taken from the inbox, while it is turned round: newest first, and oldest first. */
  struct mail *unreversed;
  struct mail *reversed;
  struct mail **reversed_end;

  bool asleep;
  unsigned wakes_owed;

  char before[CACHE_LINE];
  _Atomic(struct mail *) inbox; /* newest first; or a mark that the loop is asleep */
  atomic_uint wakes_done;
  char after[CACHE_LINE];
};

/* From any thread or signal handler. Lock-free, and with no system call if the loop is awake.
 * All that the caller wrote before is visible to `deliver`. The loop must be open on entry, and
 * may be closed as soon as the mail is delivered, even before this returns. */
void mail_send(struct loop *loop, struct mail *mail);

/* The same from the loop's own thread, and cheaper. */
void mail_post(struct loop *loop, struct mail *mail);

/* Takes `mail` back, if it has not been delivered. */
void mail_withdraw(struct loop *loop, struct mail *mail);

/* Withdraws the undelivered mail for which `unwanted` returns true. */
void mail_discard(struct loop *loop, bool (*unwanted)(struct mail *mail, void *context),
                  void *context);

/* The same, but it passes over mail that it has already been offered since the last delivery, so
 * it is cheap to ask again and again. It may pass over a very large amount. Only while awake. */
void mail_intercept(struct loop *loop, bool (*wanted)(struct mail *mail, void *context),
                    void *context);

/* For the loop itself */

void mailbox_open(struct loop *loop);

/* Waits for the senders that are still waking the loop. */
void mailbox_close(struct loop *loop);
void mailbox_after_fork(struct loop *loop);

/* From now on the first sender wakes the poller. False, and still awake, if there is mail. */
bool mailbox_sleep(struct loop *loop);
void mailbox_awake(struct loop *loop);

/* uv_run() returns: from now on any mail makes the backend descriptor readable. */
void mailbox_leave(struct loop *loop);

/* Moves what other threads have sent to the loop's own queue, and gives a bound on that queue's
 * length. A very large amount takes several calls, and arrives with the last. */
size_t mailbox_collect(struct mailbox *mailbox);

/* Removes the oldest mail that has been collected. NULL if there is none. */
static inline struct mail *mailbox_take(struct mailbox *mailbox) {
  struct mail *mail = mailbox->first;
  if (!mail)
    return NULL;
  mailbox->first = mail->next;
  if (!mailbox->first)
    mailbox->end = &mailbox->first;
  mailbox->unseen = &mailbox->first;
  mailbox->count--;
  return mail;
}

/* Only while awake. */
static inline bool mailbox_has_mail(struct mailbox *mailbox) {
  return mailbox->first || mailbox->unreversed || atomic_load_relaxed(&mailbox->inbox);
}

#endif
