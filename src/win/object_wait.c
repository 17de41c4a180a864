/* A wait has a clean-up group of its own, because only closing that ends it for certain. After
 * SetThreadpoolWait(NULL) and WaitForThreadpoolWaitCallbacks(), Wine can still call back. */
#include "object_wait.h"

static void deliver(struct loop *loop, struct mail *mail) {
  struct object_wait *wait = CONTAINER_OF(mail, struct object_wait, mail);
  (void)loop;
  wait->is_queued = false;
  wait->signalled(wait);
}

static void CALLBACK on_signal(PTP_CALLBACK_INSTANCE instance, void *context, PTP_WAIT waiter,
                               TP_WAIT_RESULT result) {
  struct object_wait *wait = context;
  (void)instance, (void)waiter, (void)result;
  wait->is_queued = true;
  mail_send(wait->loop, &wait->mail);
}

int object_wait_open(struct loop *loop, struct object_wait *wait, object_wait_cb signalled) {
  if (wait->group)
    return 0;
  wait->loop = loop;
  wait->signalled = signalled;
  wait->mail.deliver = deliver;
  wait->group = CreateThreadpoolCleanupGroup();
  if (!wait->group)
    return UV_ENOMEM;
  TP_CALLBACK_ENVIRON environment;
  InitializeThreadpoolEnvironment(&environment);
  SetThreadpoolCallbackCleanupGroup(&environment, wait->group, NULL);
  wait->waiter = CreateThreadpoolWait(on_signal, wait, &environment);
  DestroyThreadpoolEnvironment(&environment);
  if (wait->waiter)
    return 0;
  object_wait_close(wait);
  return UV_ENOMEM;
}

void object_wait_start(struct object_wait *wait, HANDLE object) {
  SetThreadpoolWait(wait->waiter, object, NULL);
}

void object_wait_close(struct object_wait *wait) {
  if (!wait->group)
    return;
  if (wait->waiter)
    SetThreadpoolWait(wait->waiter, NULL, NULL);
  CloseThreadpoolCleanupGroupMembers(wait->group, TRUE, NULL);
  CloseThreadpoolCleanupGroup(wait->group);
  wait->group = NULL;
  if (atomic_exchange(&wait->is_queued, false))
    mail_withdraw(wait->loop, &wait->mail);
}
