/* Errors, times and descriptors, as all Unix code handles them. */
#ifndef XUV_UNIX_UNIX_H
#define XUV_UNIX_UNIX_H

#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "base/base.h"

/* For `do result = call(); while (interrupted(result));`. */
static inline bool interrupted(ssize_t result) {
  return result < 0 && errno == EINTR;
}

/* The outcome of a call that returns -1 and sets errno: as 0 or an error, or as its count. */
static inline int status_of(ssize_t result) {
  return result < 0 ? -errno : 0;
}

static inline ssize_t count_of(ssize_t result) {
  return result < 0 ? -errno : result;
}

/* Returns the count or the error of `call`, which is repeated for as long as signals cut it off. */
#define RETURN_UNINTERRUPTED(call)                                                                 \
  do {                                                                                             \
    int outcome = (call);                                                                          \
    if (!interrupted(outcome))                                                                     \
      return outcome < 0 ? -errno : outcome;                                                       \
  } while (true)

/* The same, where it is an error or a count to go on with. */
#define SET_UNINTERRUPTED(result, call)                                                            \
  do                                                                                               \
    (result) = count_of(call);                                                                     \
  while ((result) == UV_EINTR)

static inline uint64_t timespec_to_ns(struct timespec time) {
  return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

/* The seconds stop at the most that a 32-bit time_t holds. */
static inline struct timespec timespec_from_ns(uint64_t ns) {
  return (struct timespec){.tv_sec = (time_t)SMALLER(ns / NS_PER_SECOND, INT32_MAX),
                           .tv_nsec = (long)(ns % NS_PER_SECOND)};
}

/* Why a datagram was not sent. macOS and the BSDs say ENOBUFS when a queue on its way is full. */
static inline int datagram_send_error(void) {
  return errno == ENOBUFS ? UV_EAGAIN : -errno;
}

/* The descriptor is gone whatever the result, and errno is kept. */
int descriptor_close(int fd);

int descriptor_set_nonblocking(int fd, bool on);
int descriptor_set_close_on_exec(int fd, bool on);
int socket_set_integer(int fd, int level, int name, int value);

/* For calls that have no such flag: marks the descriptor that one has just returned. Gives that, or
 * an error and nothing left open. */
int descriptor_mark_new(int result);

/* These create descriptors that are closed on exec, atomically where the OS can. */
int descriptor_pipe(int fds[2]);
int descriptor_socket_pair(int type, int protocol, int fds[2]);

/* And these, ones that are non-blocking too. They return the descriptor or an error. */
int descriptor_socket(int family, int type);
int descriptor_accept(int listener);

/* recvmsg() without blocking, where any descriptors received are closed on exec. */
ssize_t descriptor_receive(int fd, struct msghdr *message);

#endif
