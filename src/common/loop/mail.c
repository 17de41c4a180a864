/* The mailbox. Senders push onto a lock-free stack. A sleeping loop leaves a mark in the empty
 * stack, so the one compare-and-swap that delivers mail also says who must wake the loop. */
#include "loop/phases.h"
#include "seam/os.h"

/* Turning the stack round costs about as much as filling it. Without a limit, a fast sender would
 * make each round longer than the last. */
enum {
  COLLECT_BATCH = 16384
};

static struct mail sleep_mark;

static void wake(struct loop *loop) {
  if (UNLIKELY(loop->simulator))
    loop->simulator->wake(loop);
  else
    poller_wake(&loop->poller);
}

void mail_send(struct loop *loop, struct mail *mail) {
  struct mailbox *mailbox = &loop->mailbox;
  struct mail *top = atomic_load_relaxed(&mailbox->inbox);
  do
    mail->next = top == &sleep_mark ? NULL : top;
  while (!atomic_compare_exchange_weak(&mailbox->inbox, &top, mail));

  /* Only this sender may still touch the loop: mailbox_close() waits for it. */
  if (top == &sleep_mark) {
    wake(loop);
    atomic_fetch_add(&mailbox->wakes_done, 1);
  }
}

size_t mailbox_collect(struct mailbox *mailbox) {
  if (!mailbox->unreversed) {
    if (!atomic_load_relaxed(&mailbox->inbox))
      return mailbox->count;
    mailbox->unreversed = atomic_exchange(&mailbox->inbox, NULL);
    mailbox->reversed = NULL;
    mailbox->reversed_end = &mailbox->unreversed->next;
  }
  for (unsigned left = COLLECT_BATCH; mailbox->unreversed; mailbox->count++) {
    struct mail *mail = mailbox->unreversed;
    if (mail->deliver != async_deliver && left-- == 0) /* async handles all go in one pass */
      return mailbox->count;
    mailbox->unreversed = mail->next;
    mail->next = mailbox->reversed;
    mailbox->reversed = mail;
  }
  *mailbox->end = mailbox->reversed;
  mailbox->end = mailbox->reversed_end;
  return mailbox->count;
}

void mail_post(struct loop *loop, struct mail *mail) {
  struct mailbox *mailbox = &loop->mailbox;
  if (mailbox->asleep || mailbox->unreversed || atomic_load_relaxed(&mailbox->inbox)) {
    mail_send(loop, mail);
    return;
  }
  mail->next = NULL;
  *mailbox->end = mail;
  mailbox->end = &mail->next;
  mailbox->count++;
}

void mail_intercept(struct loop *loop, bool (*wanted)(struct mail *mail, void *context),
                    void *context) {
  struct mailbox *mailbox = &loop->mailbox;
  if (!mailbox->unreversed)
    mailbox_collect(mailbox);
  struct mail *rest = *mailbox->unseen;
  mailbox->end = mailbox->unseen;
  for (struct mail *mail = rest; mail; mail = rest) {
    rest = mail->next;
    if (wanted(mail, context)) {
      mailbox->count--;
    } else {
      *mailbox->end = mail;
      mailbox->end = &mail->next;
    }
  }
  *mailbox->end = NULL;
  mailbox->unseen = mailbox->end;
}

/* First what was taken from the inbox before, then what is in it now. */
static void collect_all(struct mailbox *mailbox) {
  for (int round = 0; round < 2; round++) {
    do
      mailbox_collect(mailbox);
    while (mailbox->unreversed);
  }
}

void mail_discard(struct loop *loop, bool (*unwanted)(struct mail *mail, void *context),
                  void *context) {
  bool was_asleep = loop->mailbox.asleep;
  mailbox_awake(loop);
  collect_all(&loop->mailbox);
  loop->mailbox.unseen = &loop->mailbox.first;
  mail_intercept(loop, unwanted, context);
  if (was_asleep)
    mailbox_leave(loop);
}

static bool is_same_mail(struct mail *mail, void *other) {
  return mail == other;
}

void mail_withdraw(struct loop *loop, struct mail *mail) {
  mail_discard(loop, is_same_mail, mail);
}

bool mailbox_sleep(struct loop *loop) {
  struct mailbox *mailbox = &loop->mailbox;
  struct mail *empty = NULL;
  mailbox->asleep = !mailbox->first && !mailbox->unreversed &&
                    atomic_compare_exchange_strong(&mailbox->inbox, &empty, &sleep_mark);
  return mailbox->asleep;
}

void mailbox_awake(struct loop *loop) {
  struct mailbox *mailbox = &loop->mailbox;
  struct mail *mark = &sleep_mark;
  if (mailbox->asleep && !atomic_compare_exchange_strong(&mailbox->inbox, &mark, NULL))
    mailbox->wakes_owed++;
  mailbox->asleep = false;
}

void mailbox_leave(struct loop *loop) {
  if (!mailbox_sleep(loop))
    wake(loop);
}

void mailbox_open(struct loop *loop) {
  loop->mailbox.end = loop->mailbox.unseen = &loop->mailbox.first;
  mailbox_sleep(loop);
}

void mailbox_close(struct loop *loop) {
  mailbox_awake(loop);
  while (atomic_load(&loop->mailbox.wakes_done) != loop->mailbox.wakes_owed)
    os_yield();
}

/* Senders on other threads did not survive the fork, and past wake-ups went to the old poller. */
void mailbox_after_fork(struct loop *loop) {
  mailbox_awake(loop);
  loop->mailbox.wakes_owed = atomic_load(&loop->mailbox.wakes_done);
  if (loop->depth == 0)
    mailbox_leave(loop);
}
