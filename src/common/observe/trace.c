/* The trace file. Events collect in a buffer of fixed size. Each write ends with the open spans and
 * the closing bracket, and the next write replaces those, so the file is whole between writes.
 *
 * A trace that keeps the latest events goes back to the start when it is full. From then on a write
 * ends with blanks in place of the bracket, up to the next old event that is whole. */
#include <stdlib.h>

#include "base/atomic.h"
#include "base/memory.h"
#include "base/setup.h"
#include "observe/trace_format.h"
#include "seam/os_fs.h"
#include "seam/thread.h"
#include "xuv.h"

enum {
  MOST_NAMES_TRIED = 10000,
  BUFFER_SIZE = 128 << 10,
  EVENTS_SIZE = 64 << 10, /* the rest is for the open spans */
  FILE_MODE = 0666,
  LAPS = 256, /* a thread's key has its track, times this, and the lap in which it was named */
};

struct policy {
  uint64_t limit;
  bool keeps_latest;
  bool is_shared; /* the environment asks for it, of other processes too */
};

struct recording {
  uv_file file;   /* -1 until a forked child has something to write */
  int64_t size;   /* of the part that stays */
  int64_t length; /* with the ending */
  int64_t start;  /* of the events, behind the process's name */
  int64_t oldest; /* the start of the events of the last lap that are left, or 0 */
  unsigned lap;
  int error; /* that ended the recording early */
  struct policy policy;
  int pid;
  unsigned tracks;
  uv_key_t track; /* each thread's own */
  struct list spans;
  char *end;
  char buffer[BUFFER_SIZE];
  char path[];
};

static struct {
  atomic_bool is_on;
  uv_mutex_t lock; /* guards what follows, and the open spans */
  struct recording *recording;
  bool is_exiting;
} trace;

bool trace_is_on(void) {
  return atomic_load(&trace.is_on);
}

/* The file */

static int create(const struct recording *recording, const char *path, int flags) {
  int access = recording->policy.keeps_latest ? UV_FS_O_RDWR : UV_FS_O_WRONLY;
  return os_fs_open(path, access | UV_FS_O_CREAT | flags, FILE_MODE);
}

/* For every process but the first: "out.json" becomes "out.1234.json" or, since a file of that name
 * is not ours to replace, "out.1234-2.json" and so on. */
static int create_beside(const struct recording *recording) {
  const char *path = recording->path;
  size_t length = strlen(path);
  size_t stem = length >= 5 && strcmp(path + length - 5, ".json") == 0 ? length - 5 : length;
  char tag[sizeof "-2147483648-2147483648"];
  size_t size = length + 1 + sizeof tag;
  char *own = memory_allocate(size);
  int file = own ? UV_EEXIST : UV_ENOMEM;
  for (int turn = 1; file == UV_EEXIST && turn <= MOST_NAMES_TRIED; turn++) {
    int used = snprintf(tag, sizeof tag, "%d", recording->pid);
    if (turn > 1)
      (void)snprintf(tag + used, sizeof tag - (size_t)used, "-%d", turn);
    (void)snprintf(own, size, "%.*s.%s%s", (int)stem, path, tag, path + stem);
    file = create(recording, own, UV_FS_O_EXCL);
  }
  memory_free(own);
  return file;
}

static int write_at(uv_file file, int64_t offset, char *bytes, const char *end) {
  while (bytes < end) {
    uv_buf_t rest = uv_buf_init(bytes, (unsigned)(end - bytes));
    ssize_t count = os_fs_write(file, &rest, 1, offset);
    if (count <= 0)
      return count < 0 ? (int)count : UV_EIO;
    bytes += count;
    offset += count;
  }
  return 0;
}

/* After a write that failed half-way, as on a full disk, keeps what came before it readable. */
static void truncate_to_last_write(const struct recording *recording) {
  char bracket[] = "]";
  if (recording->size > 0 && write_at(recording->file, recording->size, bracket, bracket + 1) == 0)
    (void)os_fs_ftruncate(recording->file, recording->size + 1);
}

/* An ending can be shorter than the one that it replaces. */
static int set_length(struct recording *recording, int64_t length) {
  bool has_shrunk = length < recording->length;
  recording->length = length;
  return has_shrunk ? os_fs_ftruncate(recording->file, length) : 0;
}

static void close_file(struct recording *recording) {
  if (recording->file >= 0)
    (void)os_fs_close(recording->file);
  recording->file = -1;
}

/* The buffer. All of this needs the lock. */

static char *separate(char *out) {
  *out++ = ',';
  *out++ = '\n';
  return out;
}

static char *format_span(const struct recording *recording, char *out, const struct span *span,
                         uint64_t ended) {
  struct trace_event event = {
      .category = "phase", .name = span->name, .began = span->began, .ended = ended};
  return trace_format_event(separate(out), recording->pid, span->track, &event);
}

static char *format_open_spans(const struct recording *recording) {
  uint64_t now = uv_hrtime();
  char *out = recording->end;
  LIST_EACH(node, &recording->spans)
    if (out + 2 * TRACE_EVENT_ROOM < recording->buffer + BUFFER_SIZE)
      out = format_span(recording, out, CONTAINER_OF(node, struct span, link), now);
  return out;
}

static void fail(struct recording *recording, int error) {
  char reason[NAME_SIZE];
  recording->error = error;
  atomic_store(&trace.is_on, false);
  if (recording->policy.is_shared)
    (void)fprintf(stderr, "xuv[%d]: cannot write the trace: %s\n", recording->pid,
                  error == UV_EFBIG ? "it has reached its size limit"
                                    : uv_strerror_r(error, reason, sizeof reason));
}

/* Ends the file behind the latest event, and goes back to its first. */
static int begin_lap(struct recording *recording) {
  char ending[] = "]\n";
  int error = write_at(recording->file, recording->size, ending, ending + 2);
  if (!error)
    error = set_length(recording, recording->size + 2);
  if (!error) {
    recording->size = recording->oldest = recording->start;
    recording->lap++;
  }
  return error;
}

/* Gives up the old events that begin before `end`. The buffer is free from `room` on. */
static int drop_oldest(struct recording *recording, int64_t end, char *room) {
  if (recording->oldest == 0 || recording->oldest >= end)
    return 0;
  uv_buf_t old = uv_buf_init(room, TRACE_EVENT_ROOM);
  ssize_t count;
  do
    count = os_fs_read(recording->file, &old, 1, end + 1);
  while (count == UV_EINTR);
  if (count < 0)
    return (int)count;
  /* Only a separator and the end of the file have one. */
  const char *newline = memchr(room, '\n', (size_t)count);
  recording->oldest =
      newline && end + 2 + (newline - room) < recording->length ? end + (newline - room) : 0;
  return 0;
}

/* Writes the buffer up to `end`, and what must follow that. */
static int write_buffer(struct recording *recording, char *end) {
  int64_t reach = recording->size + (end - recording->buffer);
  int error = drop_oldest(recording, reach, end);
  if (error)
    return error;
  if (recording->oldest > 0) {
    size_t blanks = (size_t)(recording->oldest - reach);
    memset(end, ' ', blanks);
    return write_at(recording->file, recording->size, recording->buffer, end + blanks);
  }
  *end++ = ']';
  *end++ = '\n';
  error = write_at(recording->file, recording->size, recording->buffer, end);
  return error ? error : set_length(recording, reach + 2);
}

static void flush(struct recording *recording) {
  if (recording->file < 0)
    recording->file = create_beside(recording);
  if (recording->file < 0) {
    fail(recording, recording->file);
    return;
  }
  char *end = format_open_spans(recording);
  bool is_full =
      (uint64_t)(recording->size + (end - recording->buffer) + 2) > recording->policy.limit;
  if (is_full && !recording->policy.keeps_latest) {
    fail(recording, UV_EFBIG);
    return;
  }
  int error = is_full ? begin_lap(recording) : 0;
  if (!error)
    error = write_buffer(recording, end);
  if (error) {
    truncate_to_last_write(recording);
    fail(recording, error);
  }
  recording->size += recording->end - recording->buffer;
  recording->end = recording->buffer;
}

static void begin_file(struct recording *recording, const char *program) {
  recording->pid = (int)uv_os_getpid();
  recording->size = recording->length = recording->oldest = 0;
  recording->buffer[0] = '[';
  recording->end = trace_format_name(recording->buffer + 1, recording->pid, 0, program);
  recording->start = recording->end - recording->buffer;
}

/* Each lap names a track again, since it overwrites the last one's names. */
static unsigned own_track(struct recording *recording) {
  uintptr_t key = (uintptr_t)uv_key_get(&recording->track);
  unsigned track = key > 0 ? (unsigned)(key / LAPS) : ++recording->tracks;
  uintptr_t named = (uintptr_t)track * LAPS + recording->lap % LAPS;
  if (key == named)
    return track;
  uv_key_set(&recording->track, (void *)named); /* NOLINT(*-int-to-ptr) */
  char name[NAME_SIZE];
  uv_thread_t self = uv_thread_self();
  if (uv_thread_getname(&self, name, sizeof name) == 0 && name[0])
    recording->end = trace_format_name(separate(recording->end), recording->pid, track, name);
  return track;
}

/* Takes the lock, and returns the recording if it is going on. */
static struct recording *enter(void) {
  uv_mutex_lock(&trace.lock);
  return trace_is_on() ? trace.recording : NULL;
}

static void leave(struct recording *recording, bool must_flush) {
  if (recording && recording->end > recording->buffer &&
      (must_flush || trace.is_exiting || recording->end > recording->buffer + EVENTS_SIZE))
    flush(recording);
  uv_mutex_unlock(&trace.lock);
}

void trace_record(const struct trace_event *event) {
  struct recording *recording = enter();
  if (recording && !(event->within && list_is_empty(&event->within->link))) {
    unsigned track = own_track(recording);
    recording->end = trace_format_event(separate(recording->end), recording->pid, track, event);
  }
  leave(recording, false);
}

void trace_open_span(struct span *span, const char *name, uint64_t began) {
  struct recording *recording = enter();
  if (recording) {
    *span = (struct span){name, began, own_track(recording), {NULL, NULL}};
    list_append(&recording->spans, &span->link);
  }
  leave(recording, false);
}

void trace_close_span(struct span *span, uint64_t ended) {
  struct recording *recording = enter();
  if (recording && !list_is_empty(&span->link))
    recording->end = format_span(recording, recording->end, span, ended);
  list_remove(&span->link);
  span->name = NULL;
  leave(recording, false);
}

void trace_flush(void) {
  leave(enter(), true);
}

/* Starting and stopping */

/* The program's other exit handlers may yet run loops, so from now on nothing is held back. */
static void flush_at_exit(void) {
  struct recording *recording = enter();
  trace.is_exiting = true;
  leave(recording, true);
}

static void before_fork(void) {
  uv_mutex_lock(&trace.lock);
}

static void after_fork(void) {
  uv_mutex_unlock(&trace.lock);
}

static void drop_spans(struct recording *recording) {
  while (list_take(&recording->spans))
    continue;
}

/* The phases that were under way belong to the parent's timeline. */
static void after_fork_in_child(void) {
  if (trace.recording) {
    drop_spans(trace.recording);
    close_file(trace.recording);
    begin_file(trace.recording, "forked child");
  }
  after_fork();
}

static int create_lock(void) {
  return uv_mutex_init(&trace.lock);
}

static int register_exit_handler(void) {
  return atexit(flush_at_exit) == 0 ? 0 : UV_ENOMEM;
}

static int register_fork_handlers(void) {
  return os_at_fork(before_fork, after_fork, after_fork_in_child);
}

static int finish(struct recording *recording) {
  int error = recording->error;
  atomic_store(&trace.is_on, false);
  trace.recording = NULL;
  drop_spans(recording);
  close_file(recording);
  uv_key_delete(&recording->track);
  memory_free(recording);
  return error;
}

static int record_to(const char *path, struct policy policy) {
  struct recording *recording = memory_allocate_zeroed(1, sizeof *recording + strlen(path) + 1);
  int error = recording ? uv_key_create(&recording->track) : UV_ENOMEM;
  if (error) {
    memory_free(recording);
    return error;
  }
  memcpy(recording->path, path, strlen(path) + 1);
  list_init(&recording->spans);
  char program[DETAIL_SIZE];
  size_t size = sizeof program;
  begin_file(recording, uv_exepath(program, &size) == 0 ? program : "program");
  recording->policy = policy;
  recording->policy.is_shared = false; /* an error at the start is for the caller to report */
  recording->file = create(recording, path, policy.is_shared ? UV_FS_O_EXCL : UV_FS_O_TRUNC);
  if (recording->file < 0 && recording->file != UV_EEXIST)
    recording->error = recording->file;
  else
    flush(recording);
  if (recording->error)
    return finish(recording);
  recording->policy = policy;
  trace.recording = recording;
  atomic_store(&trace.is_on, true);
  return 0;
}

static int lock(void) {
  static const setup_step steps[] = {create_lock, register_exit_handler, register_fork_handlers};
  static struct setup setup;
  int error = setup_run(&setup, steps, COUNT_OF(steps));
  if (!error)
    uv_mutex_lock(&trace.lock);
  return error;
}

static int start(const char *path, struct policy policy) {
  int error = path ? lock() : UV_EINVAL;
  if (error)
    return error;
  error = trace.recording ? UV_EBUSY : record_to(path, policy);
  uv_mutex_unlock(&trace.lock);
  return error;
}

void trace_start_shared(const char *path, uint64_t limit, bool keeps_latest) {
  char reason[NAME_SIZE];
  int error = start(path, (struct policy){limit, keeps_latest, true});
  if (error)
    (void)fprintf(stderr, "xuv[%d]: cannot write the trace that XUV_TRACE asks for: %s\n",
                  (int)uv_os_getpid(), uv_strerror_r(error, reason, sizeof reason));
}

int xuv_trace_start_limited(const char *path, uint64_t size, unsigned int flags) {
  if (size < TRACE_LEAST_LIMIT || flags & ~(unsigned)XUV_TRACE_KEEP_LATEST)
    return UV_EINVAL;
  return start(path, (struct policy){size, flags & XUV_TRACE_KEEP_LATEST, false});
}

int xuv_trace_start(const char *path) {
  return xuv_trace_start_limited(path, UINT64_MAX, 0);
}

int xuv_trace_stop(void) {
  int error = lock();
  if (error)
    return error;
  if (trace_is_on())
    flush(trace.recording);
  error = trace.recording ? finish(trace.recording) : UV_EINVAL;
  uv_mutex_unlock(&trace.lock);
  return error;
}
