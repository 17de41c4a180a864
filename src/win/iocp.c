/* The poller on an I/O completion port. */
#include "operation.h"

#ifndef CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
#  define CREATE_WAITABLE_TIMER_HIGH_RESOLUTION 2
#endif

enum {
  NS_PER_TICK = 100,
  SCHEDULER_TICK_MS = 16, /* at its longest */
};

int poller_open(struct poller *poller) {
  poller->port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 1);
  return poller->port ? 0 : win_last_error();
}

void poller_close(struct poller *poller) {
  if (poller->timer_wait)
    UnregisterWaitEx(poller->timer_wait, INVALID_HANDLE_VALUE);
  if (poller->timer)
    CloseHandle(poller->timer);
  CloseHandle(poller->port);
}

/* There is no fork(), and a handle can never leave its port. */
int poller_reopen(struct poller *poller) {
  (void)poller;
  return UV_ENOSYS;
}

int poller_fd(const struct poller *poller) {
  (void)poller;
  return -1;
}

int poller_attach(struct poller *poller, HANDLE handle) {
  return CreateIoCompletionPort(handle, poller->port, 0, 0) ? 0 : win_last_error();
}

static void wake(HANDLE port) {
  /* It fails only while the kernel is out of memory, and a wake-up must not be lost. */
  while (!PostQueuedCompletionStatus(port, 0, 0, NULL) && GetLastError() != ERROR_INVALID_HANDLE)
    Sleep(1);
}

void poller_wake(struct poller *poller) {
  wake(poller->port);
}

/* It is not given the poller, because Wine can still call it once that has been closed. */
static void CALLBACK on_ring(void *port, BOOLEAN timed_out) {
  (void)timed_out;
  wake(port);
}

/* A port's own timeout keeps to the scheduler's tick. Without this timer the wait is just coarser.
 */
static void ring_after(struct poller *poller, uint64_t timeout) {
  if (!poller->timer)
    poller->timer =
        CreateWaitableTimerExW(NULL, NULL, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS);
  if (!poller->timer)
    return;
  if (!poller->timer_wait &&
      !RegisterWaitForSingleObject(&poller->timer_wait, poller->timer, on_ring, poller->port,
                                   INFINITE, WT_EXECUTEINWAITTHREAD)) {
    poller->timer_wait = NULL;
    return;
  }
  LARGE_INTEGER due = {.QuadPart = -(LONGLONG)(timeout / NS_PER_TICK + 1)};
  SetWaitableTimer(poller->timer, &due, 0, NULL, NULL, FALSE);
}

unsigned poller_wait(struct poller *poller, uint64_t timeout, struct poller_event *events) {
  DWORD ms = timeout == POLLER_FOREVER ? INFINITE : (DWORD)SMALLER(timeout / NS_PER_MS, MAXLONG);
  if (ms != INFINITE && ms > 2 * SCHEDULER_TICK_MS) {
    ms -= SCHEDULER_TICK_MS + 1; /* I/O ends most waits, so only the last stretch sets the timer */
  } else if (ms != INFINITE && timeout > 0) {
    ring_after(poller, timeout);
    ms++;
  }
  OVERLAPPED_ENTRY entries[POLLER_BATCH];
  ULONG found = 0;
  if (!GetQueuedCompletionStatusEx(poller->port, entries, POLLER_BATCH, &found, ms, FALSE))
    return 0;
  unsigned count = 0;
  for (ULONG i = 0; i < found; i++)
    if (entries[i].lpOverlapped)
      events[count++].operation =
          CONTAINER_OF(entries[i].lpOverlapped, struct operation, overlapped);
  return count;
}
