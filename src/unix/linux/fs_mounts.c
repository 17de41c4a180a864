/* A small cache of the trust in mounts. An entry expires within two seconds, because older kernels
 * reuse a mount's number, and because a fanotify listener can arrive at any time. */
#include "linux/fs_mounts.h"

#include <sys/vfs.h>
#include <time.h>

#include "base/atomic.h"

/* An entry is one word: a hash of the mount, the second it was made in, and the trust. */
enum {
  TRUST_BITS = 3,
  SECOND_BITS = 21,
  HASH_SHIFT = TRUST_BITS + SECOND_BITS,
  SLOT_BITS = 6,
  STATUS_BIRTH = 0x800 /* STATX_BTIME */
};

static _Atomic uint64_t entries[1 << SLOT_BITS];

static uint64_t low_bits(uint64_t word, int count) {
  return word & ((UINT64_C(1) << count) - 1);
}

static uint64_t this_second(void) {
  struct timespec now = {0};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return low_bits((uint64_t)now.tv_sec, SECOND_BITS);
}

static uint64_t hash_mount(const struct extended_status *file) {
  const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
  uint64_t device = (uint64_t)file->device_major << 20 | file->device_minor;
  return (file->mount * golden_ratio + device) * golden_ratio >> HASH_SHIFT;
}

static _Atomic uint64_t *slot_of(uint64_t hash) {
  return &entries[hash >> (64 - HASH_SHIFT - SLOT_BITS)];
}

enum trust mount_trust(const struct extended_status *file) {
  if (!(file->mask & (STATUS_MOUNT | STATUS_UNIQUE_MOUNT)))
    return TRUST_NONE;
  uint64_t hash = hash_mount(file);
  uint64_t entry = atomic_load_relaxed(slot_of(hash));
  uint64_t age = low_bits(this_second() - (entry >> TRUST_BITS), SECOND_BITS);
  if (entry >> HASH_SHIFT != hash || age > 1)
    return TRUST_UNKNOWN;
  return (enum trust)low_bits(entry, TRUST_BITS);
}

static enum trust trust_by_type(int fd, const struct extended_status *file) {
  struct statfs volume;
  /* 9P reports the type of its server's file system, but has neither a device nor birth times. */
  bool may_be_9p = file->device_major == 0 && !(file->mask & STATUS_BIRTH);
  if (may_be_9p || fstatfs(fd, &volume) != 0)
    return TRUST_NONE;
  switch ((uint32_t)volume.f_type) {
  case 0xef53:     /* ext2, ext3 and ext4 */
  case 0x58465342: /* XFS */
  case 0x9123683e: /* Btrfs */
  case 0xf2f52010: /* F2FS */
  case 0x01021994: /* tmpfs */
  case 0x73717368: /* SquashFS */ return TRUST_CLOSE;
  case 0x794c7630: /* an overlay, which has its layers answer from cache, but opens their files */
    return TRUST_STATUS;
  default: return TRUST_NONE;
  }
}

enum trust mount_classify(int fd, bool opened_without_waiting) {
  struct extended_status file;
  if (statx_query(fd, NULL, STATUS_FROM_CACHE, &file) != 0)
    return TRUST_NONE;
  enum trust known = mount_trust(&file);
  enum trust trust = known == TRUST_UNKNOWN ? trust_by_type(fd, &file) : known;
  if (trust == TRUST_CLOSE && opened_without_waiting)
    trust = TRUST_OPEN;
  if (trust != known) {
    uint64_t hash = hash_mount(&file);
    atomic_store_relaxed(slot_of(hash), hash << HASH_SHIFT | this_second() << TRUST_BITS | trust);
  }
  return trust;
}
