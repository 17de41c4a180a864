/* The poller on an I/O completion port. */
#include "operation.h"

#ifndef CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
#  define CREATE_WAITABLE_TIMER_HIGH_RESOLUTION 2
#endif

enum {
  SCHEDULER_TICK_MS = 16, /* at its longest */
  LONG_WAIT_MS = 1000,
};

/* A thread that has run the loop counts against the port's limit whenever it is not blocked, so
 * with a limit of one it would stall the next thread to run it. */
int poller_open(struct poller *poller) {
  *poller = (struct poller){.port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, MAXLONG)};
  return poller->port ? 0 : win_last_error();
}

static void close_timer(struct wake_timer *timer) {
  if (timer->wait)
    UnregisterWaitEx(timer->wait, INVALID_HANDLE_VALUE);
  if (timer->timer)
    CloseHandle(timer->timer);
}

void poller_close(struct poller *poller) {
  close_timer(&poller->precise);
  close_timer(&poller->absolute);
  CloseHandle(poller->port);
}

/* There is no fork(). */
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
static void CALLBACK on_timer(void *port, BOOLEAN timed_out) {
  (void)timed_out;
  wake(port);
}

/* `due` counts ticks: from 1601 or, if it is negative, from now. */
static bool set_timer(struct poller *poller, struct wake_timer *timer, DWORD flags, int64_t due) {
  if (!timer->timer)
    timer->timer = CreateWaitableTimerExW(NULL, NULL, flags, TIMER_ALL_ACCESS);
  if (timer->timer && !timer->wait &&
      !RegisterWaitForSingleObject(&timer->wait, timer->timer, on_timer, poller->port, INFINITE,
                                   WT_EXECUTEINWAITTHREAD))
    timer->wait = NULL;
  return timer->wait &&
         SetWaitableTimer(timer->timer, &(LARGE_INTEGER){.QuadPart = due}, 0, NULL, NULL, FALSE);
}

/* A port's own timeout keeps to the scheduler's tick. Without this the wait is just coarser. */
static void wake_precisely(struct poller *poller, uint64_t timeout) {
  set_timer(poller, &poller->precise, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION,
            -(int64_t)(timeout / NS_PER_TICK + 1));
}

/* A timeout stands still while the machine sleeps, but uv_hrtime() and the time of day go on. An
 * early wake-up does no harm, so a timer that is set for sooner is left as it is. */
static void wake_despite_sleep(struct poller *poller, DWORD ms) {
  uint64_t now = uv_hrtime();
  uint64_t due = now + ms * NS_PER_MS;
  if (poller->absolute_due > now + SCHEDULER_TICK_MS * NS_PER_MS &&
      poller->absolute_due <= due + SCHEDULER_TICK_MS * NS_PER_MS)
    return;
  FILETIME time;
  GetSystemTimeAsFileTime(&time);
  uint64_t ticks = ticks_of(time) + ms * NS_PER_MS / NS_PER_TICK;
  if (set_timer(poller, &poller->absolute, 0, (int64_t)ticks))
    poller->absolute_due = due;
}

unsigned poller_wait(struct poller *poller, uint64_t timeout, struct poller_event *events) {
  DWORD ms = timeout == POLLER_FOREVER ? INFINITE : (DWORD)SMALLER(timeout / NS_PER_MS, MAXLONG);
  if (ms != INFINITE && ms > 2 * SCHEDULER_TICK_MS) {
    ms -= SCHEDULER_TICK_MS + 1; /* I/O ends most waits, so only the last stretch sets the timer */
    if (ms >= LONG_WAIT_MS)
      wake_despite_sleep(poller, ms);
  } else if (ms != INFINITE && timeout > 0) {
    wake_precisely(poller, timeout);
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
