/* Decides which file requests are tried from the caches, or given to io_uring. */
#include "seam/fs_shortcut.h"

#include <stdio.h>
#include <strings.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "base/atomic.h"
#include "linux/fs_cached.h"
#include "linux/fs_mounts.h"
#include "linux/fs_ring.h"
#include "seam/os.h"
#include "work/fs.h"

/* What past requests have shown about a descriptor. Several descriptors share each record, and a
 * program may close one without our knowledge, so a record only ever decides whether to try. */
struct record {
  atomic_uint local;     /* the descriptor plus one, if it was last seen on a local mount */
  atomic_uint in_flight; /* requests that a thread or the kernel is working on */
  atomic_uchar skips;    /* reads to go before the cache is tried again */
  atomic_uchar backoff;  /* what `skips` was after the last miss */
  atomic_bool classify;  /* the next read is to go to the pool, and classify the mount there */
};

enum {
  RECORD_COUNT = 2048,
  LONGEST_BACKOFF = 63
};

static struct record records[RECORD_COUNT];

static struct settings {
  bool may_go_inline;
  bool may_read_inline;
  bool ring_is_default;
  bool ring_is_allowed;
} chosen;

/* In these two releases a read that would wait can report the end of the file instead. */
static bool kernel_reports_false_ends(void) {
  struct utsname system;
  return uname(&system) != 0 || strncmp(system.release, "5.9.", 4) == 0 ||
         strncmp(system.release, "5.10.", 5) == 0;
}

static bool setting_is_on(const char *name, bool otherwise) {
  static const char *const words[] = {"0", "1", "off", "on", "no", "yes", "false", "true"};
  const char *value = os_setting(name);
  char word[8];
  if (value && sscanf(value, " %7s", word) == 1)
    for (size_t i = 0; i < COUNT_OF(words); i++)
      if (strcasecmp(word, words[i]) == 0)
        return i % 2;
  return otherwise;
}

static void configure(void) {
  chosen.may_go_inline = setting_is_on("XUV_INLINE_FS", true);
  chosen.may_read_inline = chosen.may_go_inline && !kernel_reports_false_ends();
  chosen.ring_is_default = setting_is_on("XUV_IO_URING", false);
  chosen.ring_is_allowed = setting_is_on("XUV_IO_URING", true);
}

static const struct settings *settings(void) {
  static uv_once_t once = UV_ONCE_INIT;
  uv_once(&once, configure);
  return &chosen;
}

bool ring_is_wanted(const struct loop *loop) {
  return loop->wants_io_uring ? settings()->ring_is_allowed : settings()->ring_is_default;
}

bool cached_is_allowed(void) {
  return settings()->may_go_inline;
}

static struct record *record_of(int fd) {
  return &records[(unsigned)fd % RECORD_COUNT];
}

static void begin_record(int fd, bool local) {
  struct record *record = record_of(fd);
  atomic_store_relaxed(&record->local, local ? (unsigned)fd + 1 : 0);
  atomic_store_relaxed(&record->skips, 0);
  atomic_store_relaxed(&record->backoff, 0);
}

static bool seems_local(int fd) {
  return fd >= 0 && atomic_load_relaxed(&record_of(fd)->local) == (unsigned)fd + 1;
}

/* A request in flight may hold the lock on the position, and a close must not overtake it. */
static bool is_in_use(int fd) {
  return atomic_load_relaxed(&record_of(fd)->in_flight) > 0;
}

/* Misses cost system calls on the loop's thread, so each makes the next attempt come later. */
static enum shortcut try_read(uv_fs_t *req) {
  const struct fs_call *call = fs_call_of(req);
  struct record *record = record_of(call->file);
  if (!settings()->may_read_inline || (call->range.offset < 0 && is_in_use(call->file)))
    return SHORTCUT_NONE;
  /* A vectored read of nothing skips checks that read() makes. */
  if (call->count == 1 && call->buffers->len == 0)
    return SHORTCUT_NONE;
  unsigned char skips = atomic_load_relaxed(&record->skips);
  if (skips > 0) {
    atomic_store_relaxed(&record->skips, skips - 1);
    return SHORTCUT_NONE;
  }
  enum shortcut outcome = cached_read(req);
  unsigned char backoff = atomic_load_relaxed(&record->backoff);
  if (outcome != SHORTCUT_DONE) {
    atomic_store_relaxed(&record->skips, backoff);
    atomic_store_relaxed(&record->backoff, SMALLER(2 * backoff + 1, LONGEST_BACKOFF));
  } else if (backoff > 0) {
    atomic_store_relaxed(&record->backoff, backoff / 2);
  }
  return outcome;
}

static enum shortcut try_open(uv_fs_t *req) {
  enum shortcut outcome = cached_open(req);
  if (outcome == SHORTCUT_DONE)
    begin_record((int)req->result, true);
  return outcome;
}

static enum shortcut try_fstat(uv_fs_t *req) {
  struct fs_call *call = fs_call_of(req);
  if (seems_local(call->file) && cached_fstat(req) == SHORTCUT_DONE)
    return SHORTCUT_DONE;
  call->hints |= HINT_CLASSIFY;
  return SHORTCUT_NONE;
}

static enum shortcut try_close(uv_fs_t *req) {
  int fd = fs_call_of(req)->file;
  if (!seems_local(fd) || is_in_use(fd))
    return SHORTCUT_NONE;
  begin_record(fd, false);
  return cached_close(req);
}

static enum shortcut try_inline(uv_fs_t *req) {
  switch (req->fs_type) {
  case UV_FS_READ: return try_read(req);
  case UV_FS_STAT:
  case UV_FS_LSTAT: return cached_stat(req);
  case UV_FS_OPEN: return try_open(req);
  case UV_FS_FSTAT: return try_fstat(req);
  case UV_FS_CLOSE: return try_close(req);
  default: return SHORTCUT_NONE;
  }
}

void cached_ask_to_classify(int fd) {
  atomic_store_relaxed(&record_of(fd)->classify, true);
}

static bool must_classify(const uv_fs_t *req) {
  return req->fs_type == UV_FS_READ &&
         atomic_load_relaxed(&record_of(fs_call_of(req)->file)->classify);
}

enum shortcut fs_shortcut_try(uv_fs_t *req) {
  if (must_classify(req))
    return SHORTCUT_NONE;
  enum shortcut outcome = settings()->may_go_inline ? try_inline(req) : SHORTCUT_NONE;
  bool wants_ring = ring_is_wanted(loop_of(req->loop));
  return outcome == SHORTCUT_NONE && wants_ring && ring_submit(req) ? SHORTCUT_TAKEN : outcome;
}

void fs_shortcut_enter(const uv_fs_t *req) {
  if (fs_call_of(req)->file >= 0)
    atomic_fetch_add(&record_of(fs_call_of(req)->file)->in_flight, 1);
}

void fs_shortcut_leave(const uv_fs_t *req) {
  if (fs_call_of(req)->file >= 0)
    atomic_fetch_sub(&record_of(fs_call_of(req)->file)->in_flight, 1);
}

/* How often this thread has left the processor, or -1. */
static long count_switches(void) {
  struct rusage usage;
  return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nvcsw + usage.ru_nivcsw : -1;
}

/* No call tells whether a listener must approve each open, but one that was approved has waited.
 * The mount of every read-only open is classified: otherwise its fstat and close would follow it to
 * the pool, and by keeping that busy would send the next open there too. */
static void watch_open(uv_fs_t *req, void (*perform)(uv_fs_t *req)) {
  const struct fs_call *call = fs_call_of(req);
  bool classify = req->cb && settings()->may_go_inline && (call->flags & O_ACCMODE) == O_RDONLY;
  long switches = call->hints & HINT_CLASSIFY ? count_switches() : -1;
  perform(req);
  bool did_not_wait = switches >= 0 && count_switches() == switches;
  int fd = (int)req->result;
  if (fd >= 0)
    begin_record(fd, classify && mount_classify(fd, did_not_wait) >= TRUST_STATUS);
}

void fs_shortcut_watch(uv_fs_t *req, void (*perform)(uv_fs_t *req)) {
  const struct fs_call *call = fs_call_of(req);
  bool classify = call->hints & HINT_CLASSIFY;
  if (req->fs_type == UV_FS_OPEN) {
    watch_open(req, perform);
    return;
  }
  if (req->fs_type == UV_FS_CLOSE && seems_local(call->file))
    begin_record(call->file, false);
  if (must_classify(req)) {
    atomic_store_relaxed(&record_of(call->file)->classify, false);
    (void)mount_classify(call->file, false);
  }
  perform(req);
  if (!classify || req->result < 0 || req->fs_type == UV_FS_CLOSE)
    return;
  if (req->fs_type == UV_FS_FSTAT)
    begin_record(call->file, mount_classify(call->file, false) >= TRUST_STATUS);
  else
    cached_classify_path(req);
}
