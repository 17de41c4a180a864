/* sendfile(), for bytes that cachestat() shows to be in memory: it would wait for any others. */
#include <sys/syscall.h>

#include "linux/fs_cached.h"
#include "linux/fs_mounts.h"
#include "net/net.h"
#include "sigpipe.h"

#include <sys/sendfile.h>

#ifndef SYS_cachestat
#  define SYS_cachestat 451
#endif

/* Bounds the cost of asking, and the time for which the answer has to stay true. */
enum {
  LARGEST_STEP = 1024 * 1024
};

/* False too before Linux 6.5, and where the kernel tells only those who may write the file. */
static bool is_in_memory(int file, uint64_t offset, uint64_t size) {
  const uint64_t range[2] = {offset, size};
  uint64_t pages[5] = {0}; /* cached, dirty, in writeback, evicted, recently evicted */
  uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
  return syscall(SYS_cachestat, file, range, pages, 0) == 0 &&
         pages[0] == (offset + size - 1) / page - offset / page + 1;
}

/* On a mount that may ask a server, even cached pages can mean a wait. While a mount is unknown the
 * caller reads the file on the pool, which finds out. */
static bool is_local(int file, const struct extended_status *status) {
  enum trust trust = mount_trust(status);
  if (trust == TRUST_UNKNOWN)
    cached_ask_to_classify(file);
  return trust >= TRUST_CLOSE;
}

static bool can_send(int file, int64_t offset, size_t *size) {
  struct extended_status status;
  int flags = fcntl(file, F_GETFL);
  if (flags < 0 || flags & O_DIRECT || statx_query(file, NULL, STATUS_FROM_CACHE, &status) != 0 ||
      !S_ISREG(status.mode) || (uint64_t)offset >= status.size || !is_local(file, &status))
    return false;
  *size = (size_t)SMALLER(SMALLER(*size, LARGEST_STEP), status.size - (uint64_t)offset);
  return is_in_memory(file, (uint64_t)offset, *size);
}

ssize_t zero_copy_send(int fd, bool hides_sigpipe, int file, int64_t offset, size_t size) {
  if (!cached_is_allowed() || !can_send(file, offset, &size))
    return UV_ENOTSUP;
  struct sigpipe_guard guard;
  off_t position = offset;
  ssize_t sent;
  if (hides_sigpipe)
    sigpipe_hold(&guard);
  SET_UNINTERRUPTED(sent, sendfile(fd, file, &position, size));
  if (hides_sigpipe)
    sigpipe_release(&guard, sent != (ssize_t)size);
  return sent == 0 || sent == UV_EINVAL || sent == UV_ENOSYS || sent == UV_EPERM ? UV_ENOTSUP
                                                                                 : sent;
}
