/* The declarations of kqueue(2), from FreeBSD's manual, and EVFILT_EXCEPT from macOS's. */
#ifndef EMULATION_SYS_EVENT_H
#define EMULATION_SYS_EVENT_H

#include <stdint.h>
#include <time.h>

struct kevent {
  uintptr_t ident;
  short filter;
  unsigned short flags;
  unsigned fflags;
  int64_t data;
  void *udata;
};

#define EV_SET(event, ident, filter, flags, fflags, data, udata)                                   \
  (*(event) =                                                                                      \
       (struct kevent){(uintptr_t)(ident), filter, (unsigned short)(flags), fflags, data, udata})

#define EVFILT_READ (-1)
#define EVFILT_WRITE (-2)
#define EVFILT_VNODE (-4)
#define EVFILT_PROC (-5)
#define EVFILT_USER (-11)
#define EVFILT_EXCEPT (-15)

#define EV_ADD 0x0001
#define EV_DELETE 0x0002
#define EV_ENABLE 0x0004
#define EV_DISABLE 0x0008
#define EV_ONESHOT 0x0010
#define EV_CLEAR 0x0020
#define EV_RECEIPT 0x0040
#define EV_DISPATCH 0x0080
#define EV_ERROR 0x4000
#define EV_EOF 0x8000

/* EVFILT_VNODE */
#define NOTE_DELETE 0x01U
#define NOTE_WRITE 0x02U
#define NOTE_EXTEND 0x04U
#define NOTE_ATTRIB 0x08U
#define NOTE_LINK 0x10U
#define NOTE_RENAME 0x20U
#define NOTE_REVOKE 0x40U

#define NOTE_EXIT 0x80000000U    /* EVFILT_PROC */
#define NOTE_TRIGGER 0x01000000U /* EVFILT_USER */
#define NOTE_OOB 0x02U           /* EVFILT_EXCEPT */

int kqueue(void);
int kevent(int kq, const struct kevent *changelist, int nchanges, struct kevent *eventlist,
           int nevents, const struct timespec *timeout);

#endif
