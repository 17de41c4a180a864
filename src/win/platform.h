/* The Windows structs that common code embeds. Only src/win/ looks inside them. */
#ifndef XUV_WIN_PLATFORM_H
#define XUV_WIN_PLATFORM_H

#include "base/list.h"
#include "loop/mail.h"

#define POLLER_BATCH 256

/* A waitable timer that wakes a poller. It is made on first use. */
struct wake_timer {
  HANDLE timer;
  HANDLE wait;
};

struct poller {
  HANDLE port;
  struct wake_timer precise;  /* for short waits */
  struct wake_timer absolute; /* for long ones, */
  uint64_t absolute_due;      /* and when that is set for, by uv_hrtime() */
};

/* One overlapped call, or anything else that is to be reported on the loop: see operation.h. */
struct operation {
  OVERLAPPED overlapped;
  struct mail mail;
  void (*complete)(struct operation *operation);
  struct loop *loop;
  HANDLE wait; /* if it completes through an event */
  size_t size; /* the result: bytes, */
  int status;  /* and 0 or an error */
  bool pending;
};

struct poller_event {
  struct operation *operation;
};

struct io {
  HANDLE afd; /* the socket driver, for polling; opened on first use */
};

struct transport {
  HANDLE handle;       /* or INVALID_HANDLE_VALUE */
  unsigned operations; /* not yet completed; the close callback waits for them */
  void *state;         /* each kind of stream's own */
};

/* The request and the reply of the socket driver's poll call. */
struct afd_poll {
  LARGE_INTEGER timeout;
  ULONG count;
  ULONG exclusive;
  HANDLE socket;
  ULONG events;
  LONG status;
};

struct readiness {
  struct operation operation;
  struct afd_poll poll;
  uv_handle_t *owner;
  SOCKET socket;
  SOCKET base; /* the driver's own handle, beneath any layered provider */
  unsigned wanted;
  unsigned submitted;
};

#endif
