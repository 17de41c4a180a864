/* A host's file requests. They are real, but those that change a file's content are logged until it
 * is synced. Only a simulated crash can lose anything, so a sync need not reach the OS. */
#include "seam/fs_shortcut.h"
#include "seam/os_fs.h"
#include "sim/unsynced.h"
#include "work/fs.h"

enum {
  FILE_TYPE = 0170000,
  REGULAR_FILE = 0100000,
};

/* One that the host has opened. */
struct descriptor {
  struct list link;
  uv_file number;
  uint64_t device, inode;
  struct written_file *file; /* NULL unless it can change a regular file */
  int flags;
  int64_t position;
};

static void perform(uv_fs_t *req) {
  fs_shortcut_watch(req, fs_perform);
}

static void conclude(uv_fs_t *req, int result) {
  req->result = result;
  fs_call_of(req)->system_error = 0;
}

static bool is_regular(const uv_stat_t *status) {
  return (status->st_mode & FILE_TYPE) == REGULAR_FILE;
}

static void forget(xuv_host_t *host, struct descriptor *descriptor) {
  if (descriptor->file)
    unsynced_close(host, descriptor->file);
  list_remove(&descriptor->link);
  memory_free(descriptor);
}

/* False if other code has closed the number, and perhaps used it again. */
static bool is_current(const struct descriptor *descriptor) {
  uv_stat_t status;
  int error = os_fs_fstat(descriptor->number, &status);
  if (error)
    return error != UV_EBADF;
  return status.st_dev == descriptor->device && status.st_ino == descriptor->inode;
}

static struct descriptor *find(const xuv_host_t *host, uv_file number) {
  LIST_EACH(node, &host->descriptors)
    if (CONTAINER_OF(node, struct descriptor, link)->number == number)
      return CONTAINER_OF(node, struct descriptor, link);
  return NULL;
}

/* Opening */

static int truncate_own(xuv_host_t *host, struct written_file *file) {
  struct change *change;
  int error = unsynced_begin(file, 0, 0, &change);
  if (!error) {
    error = os_fs_ftruncate(file->own, 0);
    (void)unsynced_end(host, file, change, error);
  }
  return error;
}

static int remember(xuv_host_t *host, uv_file number, const char *path, int flags) {
  uv_stat_t status;
  if (find(host, number))
    forget(host, find(host, number));
  int error = os_fs_fstat(number, &status);
  struct descriptor *descriptor = error ? NULL : memory_allocate(sizeof *descriptor);
  if (!descriptor)
    return error ? error : UV_ENOMEM;
  *descriptor = (struct descriptor){
      .number = number, .device = status.st_dev, .inode = status.st_ino, .flags = flags};
  list_append(&host->descriptors, &descriptor->link);
  if (flags & (UV_FS_O_WRONLY | UV_FS_O_RDWR) && is_regular(&status))
    error = unsynced_open(host, path, &status, &descriptor->file);
  if (descriptor->file && flags & UV_FS_O_TRUNC && status.st_size > 0)
    error = truncate_own(host, descriptor->file);
  if (error)
    forget(host, descriptor);
  return error;
}

/* The file is truncated only once its old bytes are in the log. */
static void open_file(xuv_host_t *host, uv_fs_t *req) {
  struct fs_call *call = fs_call_of(req);
  int flags = call->flags;
  if (flags & (UV_FS_O_WRONLY | UV_FS_O_RDWR))
    call->flags &= ~UV_FS_O_TRUNC;
  perform(req);
  call->flags = flags;
  uv_file number = (uv_file)req->result;
  if (number < 0)
    return;
  int error = remember(host, number, req->path, req->fs_type == UV_FS_OPEN ? flags : UV_FS_O_RDWR);
  if (error) {
    (void)os_fs_close(number);
    conclude(req, error);
  }
}

/* Changing */

static size_t size_to_write(const uv_fs_t *req) {
  const struct fs_call *call = fs_call_of(req);
  uv_stat_t source;
  if (req->fs_type == UV_FS_WRITE)
    return buffers_size(call->buffers, call->count);
  if (os_fs_fstat(call->source, &source) != 0 || !is_regular(&source))
    return call->range.length;
  return (size_t)SMALLER(call->range.length, source.st_size);
}

static void change_file(xuv_host_t *host, struct descriptor *descriptor, uv_fs_t *req) {
  struct fs_call *call = fs_call_of(req);
  bool truncates = req->fs_type == UV_FS_FTRUNCATE;
  size_t size = truncates ? 0 : size_to_write(req);
  if (truncates ? call->range.offset < 0 : size == 0) {
    perform(req);
    return;
  }
  bool appends = !truncates && descriptor->flags & UV_FS_O_APPEND;
  if (appends && req->fs_type == UV_FS_WRITE) /* systems differ in what an offset would mean */
    call->range.offset = -1;
  bool moves = req->fs_type == UV_FS_SENDFILE || call->range.offset < 0;
  int64_t offset = moves ? descriptor->position : call->range.offset;
  struct change *change;
  int error = unsynced_begin(descriptor->file, appends ? -1 : offset, size, &change);
  if (error) {
    conclude(req, error);
    return;
  }
  perform(req);
  int64_t end = unsynced_end(host, descriptor->file, change, req->result);
  if (moves && req->result > 0)
    descriptor->position = end;
  if (descriptor->flags & (UV_FS_O_SYNC | UV_FS_O_DSYNC))
    unsynced_forget(descriptor->file);
}

static int open_path(xuv_host_t *host, const char *path, struct written_file **file) {
  uv_stat_t status;
  *file = NULL;
  bool exists = os_fs_stat(path, LINKS_FOLLOW, &status) == 0 && is_regular(&status);
  return exists ? unsynced_open(host, path, &status, file) : 0;
}

static bool is_same_file(const char *path, const struct written_file *file) {
  uv_stat_t status;
  return os_fs_stat(path, LINKS_FOLLOW, &status) == 0 && status.st_dev == file->device &&
         status.st_ino == file->inode;
}

/* As a truncation and one write. A copy that fails may have done either, so it counts as synced. */
static void copy_file(xuv_host_t *host, uv_fs_t *req) {
  const char *target = fs_call_of(req)->new_path;
  struct written_file *file;
  struct change *change = NULL;
  int error = open_path(host, target, &file);
  bool changes = !file || !is_same_file(req->path, file);
  if (!error && file && changes)
    error = unsynced_begin(file, 0, 0, &change);
  if (!error)
    perform(req);
  if (change)
    (void)unsynced_end(host, file, change, req->result);
  if (!error && req->result == 0 && !file)
    error = open_path(host, target, &file);
  if (!error && req->result == 0 && file && changes)
    error = unsynced_add_whole(host, file);
  if (file && req->result < 0 && req->result != UV_EEXIST && req->result != UV_ENOENT)
    unsynced_forget(file);
  if (file)
    unsynced_close(host, file);
  if (error)
    conclude(req, error);
}

static void sync_file(xuv_host_t *host, const struct descriptor *descriptor, uv_fs_t *req) {
  uv_stat_t status = {.st_dev = descriptor->device, .st_ino = descriptor->inode};
  struct written_file *file = unsynced_find(host, &status);
  journal_note(host, "file sync", NULL, NULL, 0);
  if (file)
    unsynced_forget(file);
  conclude(req, 0);
}

/* A file that is about to lose its last name needs no log, and Windows would not replace one that
 * is open. */
static void release_name(const xuv_host_t *host, const char *path) {
  uv_stat_t status;
  if (list_is_empty(&host->files) || os_fs_stat(path, LINKS_KEEP, &status) != 0)
    return;
  struct written_file *file = status.st_nlink == 1 ? unsynced_find(host, &status) : NULL;
  if (file && file->users == 0)
    unsynced_forget(file);
}

int disk_prepare_replace(struct loop *loop, const char *path) {
  xuv_host_t *host = host_of(loop);
  if (host->state != HOST_UP)
    return UV_EIO;
  release_name(host, path);
  return 0;
}

void disk_perform(struct loop *loop, uv_fs_t *req) {
  xuv_host_t *host = host_of(loop);
  const struct fs_call *call = fs_call_of(req);
  struct descriptor *descriptor = find(host, call->file);
  uv_fs_type type = req->fs_type;
  if (descriptor && (type == UV_FS_CLOSE || !is_current(descriptor))) {
    forget(host, descriptor);
    descriptor = NULL;
  }
  if (host->state != HOST_UP && type != UV_FS_CLOSE && type != UV_FS_CLOSEDIR) {
    conclude(req, UV_EIO);
  } else if (type == UV_FS_OPEN || type == UV_FS_MKSTEMP) {
    open_file(host, req);
  } else if (type == UV_FS_COPYFILE) {
    copy_file(host, req);
  } else if (descriptor && (type == UV_FS_FSYNC || type == UV_FS_FDATASYNC)) {
    sync_file(host, descriptor, req);
  } else if (descriptor && descriptor->file &&
             (type == UV_FS_WRITE || type == UV_FS_SENDFILE || type == UV_FS_FTRUNCATE)) {
    change_file(host, descriptor, req);
  } else {
    if (type == UV_FS_UNLINK || type == UV_FS_RENAME)
      release_name(host, type == UV_FS_UNLINK ? req->path : call->new_path);
    perform(req);
    if (descriptor && type == UV_FS_READ && call->range.offset < 0 && req->result > 0)
      descriptor->position += req->result;
  }
}

int disk_lose_power(xuv_host_t *host) {
  int first_error = 0;
  LIST_EACH(node, &host->files) {
    int error = unsynced_tear(host, CONTAINER_OF(node, struct written_file, link));
    first_error = first_error ? first_error : error;
  }
  return first_error;
}

void disk_close(xuv_host_t *host) {
  while (!list_is_empty(&host->descriptors)) {
    struct descriptor *descriptor = CONTAINER_OF(host->descriptors.next, struct descriptor, link);
    if (is_current(descriptor))
      (void)os_fs_close(descriptor->number);
    forget(host, descriptor);
  }
  while (!list_is_empty(&host->files))
    unsynced_forget(CONTAINER_OF(host->files.next, struct written_file, link));
}
