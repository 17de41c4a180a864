/* Sockets as on macOS and FreeBSD:
 * - a backlog holds at most 128 clients, and the next is reset or, on a Unix socket, refused;
 * - a burst of datagrams gives ENOBUFS while the socket stays writable, and so does a full peer;
 * - SO_REUSEADDR lets a port be bound at another address, and only SO_REUSEPORT at the same;
 * - a client is non-blocking if its listener is;
 * - on macOS, accept() drops the connection for which it finds no descriptor, and
 *   IPV6_MULTICAST_IF refuses 0.
 * Addresses are compared only with those of this process's sockets. */
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "manner.h"

enum {
  LONGEST_BACKLOG = 128,
  HANDSHAKE_MS = 200, /* On loopback it is over before connect() returns, or very soon after. */
  OUTPUT_QUEUE_LENGTH = 256
};

#define OUTPUT_QUEUE_DRAIN (3 * KERNEL_MS)

/* glibc declares addresses as unions of every kind. */
#define ADDRESS(argument) ((argument).__sockaddr__)

union address {
  struct sockaddr any;
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
};

static int option_of(int fd, int name) {
  int value = 0;
  int saved = errno;
  (void)getsockopt(fd, SOL_SOCKET, name, &value, &(socklen_t){sizeof value});
  errno = saved;
  return value;
}

static void set_option(int fd, int name, int value) {
  (void)setsockopt(fd, SOL_SOCKET, name, &value, sizeof value);
}

static bool is_internet(const struct sockaddr *address) {
  return address && (address->sa_family == AF_INET || address->sa_family == AF_INET6);
}

/* Connections */

/* Linux holds one client more than it is asked to. */
int listen(int fd, int n) {
  return (int)syscall(SYS_listen, fd, n < 0 || n >= LONGEST_BACKLOG ? LONGEST_BACKLOG - 1 : n);
}

static bool is_loopback(const union address *address) {
  return address->any.sa_family == AF_INET ? ntohl(address->v4.sin_addr.s_addr) == INADDR_LOOPBACK
                                           : IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}

/* Linux ignores a client that does not fit. Shutting that one down gives it ECONNRESET. */
int connect(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len) {
  const union address *address = (const void *)ADDRESS(addr);
  if (syscall(SYS_connect, fd, address, len) == 0)
    return 0;
  int error = errno == EAGAIN && address->any.sa_family == AF_UNIX ? ECONNREFUSED : errno;
  if (error == EINPROGRESS && is_internet(&address->any) && is_loopback(address) &&
      poll(&(struct pollfd){fd, POLLOUT, 0}, 1, HANDSHAKE_MS) == 0)
    shutdown(fd, SHUT_RDWR);
  errno = error;
  return -1;
}

int accept4(int fd, __SOCKADDR_ARG addr, socklen_t *addr_len, int flags) {
  int client = (int)syscall(SYS_accept4, fd, ADDRESS(addr), addr_len, flags);
  if (client >= 0 || errno != EMFILE || !manner_is_macos())
    return client;
  kernel_lock();
  bool waits = poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0) == 1;
  if (waits)
    kernel_close_hidden(kernel_open_hidden(SYS_accept, fd, 0));
  return kernel_leave(0, waits ? EMFILE : EAGAIN);
}

int accept(int fd, __SOCKADDR_ARG addr, socklen_t *addr_len) {
  kernel_lock();
  int inherited = fcntl(fd, F_GETFL) & O_NONBLOCK;
  kernel_unlock();
  return accept4(fd, addr, addr_len, inherited ? SOCK_NONBLOCK : 0);
}

/* Options */

/* Weak, so that a test can have its own. */
__attribute__((weak)) int setsockopt(int fd, int level, int optname, const void *optval,
                                     socklen_t optlen) {
  if (manner_is_macos() && level == IPPROTO_IPV6 && optname == IPV6_MULTICAST_IF &&
      *(const int *)optval == 0) {
    errno = EADDRNOTAVAIL;
    return -1;
  }
  int result = (int)syscall(SYS_setsockopt, fd, level, optname, optval, optlen);
  /* The BSDs take it for a socket of any family. */
  return result != 0 && level == SOL_SOCKET && optname == SO_REUSEPORT && errno == EOPNOTSUPP
             ? 0
             : result;
}

/* Binding */

static bool is_multicast(const union address *address) {
  return address->any.sa_family == AF_INET ? IN_MULTICAST(ntohl(address->v4.sin_addr.s_addr))
                                           : IN6_IS_ADDR_MULTICAST(&address->v6.sin6_addr);
}

static bool is_same_host(const union address *a, const union address *b) {
  return a->any.sa_family == AF_INET ? a->v4.sin_addr.s_addr == b->v4.sin_addr.s_addr
                                     : IN6_ARE_ADDR_EQUAL(&a->v6.sin6_addr, &b->v6.sin6_addr);
}

/* Whether `other` is an unconnected socket of the kind of `fd` that has the port of `wanted`. */
static bool has_port(int other, int fd, const union address *wanted, union address *bound) {
  union address peer;
  return other != fd && getsockname(other, &bound->any, &(socklen_t){sizeof *bound}) == 0 &&
         bound->any.sa_family == wanted->any.sa_family &&
         bound->v4.sin_port == wanted->v4.sin_port &&
         option_of(other, SO_TYPE) == option_of(fd, SO_TYPE) &&
         getpeername(other, &peer.any, &(socklen_t){sizeof peer}) != 0;
}

/* Returns 0 or an errno. Linux lets two sockets share a port only if both have SO_REUSEPORT, so
 * each pair that the BSDs allow gets it. */
static int make_way(int fd, const union address *wanted) {
  bool reuses_address = option_of(fd, SO_REUSEADDR);
  bool reuses_port = option_of(fd, SO_REUSEPORT);
  for (int other = 0; other < KERNEL_FIRST_HIDDEN; other++) {
    union address bound = {0};
    if (!has_port(other, fd, wanted, &bound))
      continue;
    if (is_same_host(wanted, &bound)) {
      if (!(reuses_port && option_of(other, SO_REUSEPORT)) &&
          !(is_multicast(wanted) && (reuses_address || reuses_port)))
        return EADDRINUSE;
    } else if (reuses_address || reuses_port) {
      set_option(other, SO_REUSEPORT, 1);
      set_option(fd, SO_REUSEPORT, 1);
    }
  }
  return 0;
}

int bind(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len) {
  const union address *address = (const void *)ADDRESS(addr);
  kernel_lock();
  int error = is_internet(&address->any) && address->v4.sin_port ? make_way(fd, address) : 0;
  if (!error && syscall(SYS_bind, fd, address, len) != 0)
    error = errno;
  return kernel_leave(0, error);
}

/* Datagrams */

/* The interface's queue empties whenever the program asks for events; but once it has overflowed,
 * only with time. So a burst is refused however slow the machine is. */
static int queued;
static int64_t empty_at;

void sockets_drain_output(void) {
  if (!empty_at)
    queued = 0;
}

static bool has_room_for_datagram(void) {
  kernel_lock();
  if (empty_at && kernel_now() >= empty_at)
    empty_at = queued = 0;
  bool room = queued < OUTPUT_QUEUE_LENGTH;
  if (room)
    queued++;
  else if (!empty_at)
    empty_at = kernel_now() + OUTPUT_QUEUE_DRAIN;
  kernel_unlock();
  return room;
}

ssize_t sendmsg(int fd, const struct msghdr *message, int flags) {
  bool is_datagram = option_of(fd, SO_TYPE) == SOCK_DGRAM;
  ssize_t sent = -1;
  if (is_datagram && !has_room_for_datagram())
    errno = ENOBUFS;
  else
    sent = syscall(SYS_sendmsg, fd, message, flags);
  if (sent < 0 && is_datagram && errno == EAGAIN)
    errno = ENOBUFS;
  return sent;
}

ssize_t sendto(int fd, const void *buf, size_t n, int flags, __CONST_SOCKADDR_ARG addr,
               socklen_t addr_len) {
  struct iovec bytes = {(void *)buf, n};
  return sendmsg(fd,
                 &(struct msghdr){.msg_name = (void *)ADDRESS(addr),
                                  .msg_namelen = addr_len,
                                  .msg_iov = &bytes,
                                  .msg_iovlen = 1},
                 flags);
}

int sendmmsg(int fd, struct mmsghdr *vmessages, unsigned vlen, int flags) {
  for (unsigned i = 0; i < vlen; i++) {
    ssize_t sent = sendmsg(fd, &vmessages[i].msg_hdr, flags);
    if (sent < 0)
      return i > 0 ? (int)i : -1;
    vmessages[i].msg_len = (unsigned)sent;
  }
  return (int)vlen;
}
