/* The log of a file's changes. Each holds the bytes before and after, so a crash can undo them all
 * and do some of them again. */
#include "sim/unsynced.h"

#include "seam/os_fs.h"

/* Past these a kernel too would write back by itself. */
enum {
  MOST_BYTES_KEPT = 64 * 1024 * 1024, /* for one file */
  MOST_CLOSED_FILES = 32,
};

struct change {
  struct list link;
  int64_t offset, size_before;
  size_t old_size, new_size; /* with no new bytes it is a truncation */
  char bytes[];              /* the old, then the new */
};

static struct written_file *file_at(struct list *node) {
  return CONTAINER_OF(node, struct written_file, link);
}

struct written_file *unsynced_find(const xuv_host_t *host, const uv_stat_t *status) {
  LIST_EACH(node, &host->files)
    if (file_at(node)->device == status->st_dev && file_at(node)->inode == status->st_ino)
      return file_at(node);
  return NULL;
}

/* A file may have been created with a mode that lets nobody open it again. */
static int open_both_ways(const char *path, const uv_stat_t *status) {
  int mode = (int)(status->st_mode & 07777);
  int own = os_fs_open(path, UV_FS_O_RDWR, 0);
  if ((own == UV_EACCES || own == UV_EPERM) && os_fs_chmod(path, mode | 0600) == 0) {
    own = os_fs_open(path, UV_FS_O_RDWR, 0);
    (void)os_fs_chmod(path, mode);
  }
  return own;
}

int unsynced_open(xuv_host_t *host, const char *path, const uv_stat_t *status,
                  struct written_file **result) {
  struct written_file *file = unsynced_find(host, status);
  if (!file) {
    file = memory_allocate(sizeof *file);
    int own = file ? open_both_ways(path, status) : UV_ENOMEM;
    if (own < 0) {
      memory_free(file);
      return own;
    }
    *file = (struct written_file){.device = status->st_dev, .inode = status->st_ino, .own = own};
    list_init(&file->changes);
    list_append(&host->files, &file->link);
  }
  file->users++;
  *result = file;
  return 0;
}

void unsynced_forget(struct written_file *file) {
  blocks_free(&file->changes);
  file->bytes_kept = 0;
  if (file->users > 0)
    return;
  (void)os_fs_close(file->own);
  list_remove(&file->link);
  memory_free(file);
}

void unsynced_close(xuv_host_t *host, struct written_file *file) {
  if (--file->users == 0 && list_is_empty(&file->changes)) {
    unsynced_forget(file);
    return;
  }
  struct written_file *oldest = NULL;
  unsigned closed = 0;
  LIST_EACH(node, &host->files)
    if (file_at(node)->users == 0 && closed++ == 0)
      oldest = file_at(node);
  if (closed > MOST_CLOSED_FILES)
    unsynced_forget(oldest);
}

static int move_all(ssize_t (*move)(uv_file, const uv_buf_t *, unsigned, int64_t), uv_file file,
                    char *bytes, size_t size, int64_t offset) {
  for (size_t done = 0; done < size;) {
    uv_buf_t rest = uv_buf_init(bytes + done, (unsigned)SMALLER(size - done, INT32_MAX / 2));
    ssize_t moved = move(file, &rest, 1, offset + (int64_t)done);
    if (moved <= 0 && moved != UV_EINTR)
      return moved < 0 ? (int)moved : UV_EIO;
    done += (size_t)LARGER(moved, 0);
  }
  return 0;
}

static int make_change(const struct written_file *file, int64_t offset, size_t size,
                       int64_t size_before, struct change **result) {
  uint64_t behind = offset < size_before ? (uint64_t)(size_before - offset) : 0;
  uint64_t old_size = size > 0 ? SMALLER(behind, size) : behind;
  bool fits = old_size < SIZE_MAX / 4 && size < SIZE_MAX / 4;
  struct change *change = fits ? memory_allocate(sizeof *change + (size_t)old_size + size) : NULL;
  int error =
      change ? move_all(os_fs_read, file->own, change->bytes, (size_t)old_size, offset) : UV_ENOMEM;
  if (error) {
    memory_free(change);
    return error;
  }
  change->offset = offset;
  change->size_before = size_before;
  change->old_size = (size_t)old_size;
  change->new_size = size;
  *result = change;
  return 0;
}

int unsynced_begin(struct written_file *file, int64_t offset, size_t size, struct change **change) {
  uv_stat_t status;
  if (file->bytes_kept > MOST_BYTES_KEPT)
    unsynced_forget(file);
  int error = os_fs_fstat(file->own, &status);
  int64_t end = error ? 0 : (int64_t)status.st_size;
  return error ? error : make_change(file, offset < 0 ? end : offset, size, end, change);
}

int64_t unsynced_end(xuv_host_t *host, struct written_file *file, struct change *change,
                     ssize_t result) {
  int64_t end = change->offset + LARGER(result, 0);
  char *bytes = change->bytes + change->old_size;
  bool has_changed = change->new_size > 0 ? result > 0 : result == 0;
  change->new_size = SMALLER(change->new_size, (size_t)LARGER(result, 0));
  if (!has_changed) {
    memory_free(change);
  } else if (move_all(os_fs_read, file->own, bytes, change->new_size, change->offset) != 0) {
    memory_free(change);
    unsynced_forget(file); /* the log would have a gap, so all counts as synced */
  } else {
    journal_note(host, change->new_size ? "file write" : "file cut", NULL, bytes, change->new_size);
    list_append(&file->changes, &change->link);
    file->bytes_kept += (uint64_t)change->old_size + change->new_size + 64;
  }
  return end;
}

int unsynced_add_whole(xuv_host_t *host, struct written_file *file) {
  uv_stat_t status;
  struct change *change;
  int error = os_fs_fstat(file->own, &status);
  if (error || status.st_size == 0 || status.st_size > MOST_BYTES_KEPT) {
    if (error || status.st_size > 0)
      unsynced_forget(file);
    return error;
  }
  error = make_change(file, 0, (size_t)status.st_size, 0, &change);
  if (error)
    unsynced_forget(file);
  else
    (void)unsynced_end(host, file, change, (ssize_t)status.st_size);
  return error;
}

static int undo(const struct written_file *file, struct change *change) {
  int error = os_fs_ftruncate(file->own, change->size_before);
  return error ? error
               : move_all(os_fs_write, file->own, change->bytes, change->old_size, change->offset);
}

static int redo(const struct written_file *file, struct change *change, size_t size) {
  if (change->new_size == 0)
    return os_fs_ftruncate(file->own, change->offset);
  return move_all(os_fs_write, file->own, change->bytes + change->old_size, size, change->offset);
}

/* The first changes have reached the disk, and the next is torn or lost. Half the time the disk has
 * also taken some of the later ones. */
int unsynced_tear(xuv_host_t *host, struct written_file *file) {
  xuv_world_t *world = host->world;
  uint64_t count = 0;
  int error = 0;
  for (struct list *node = file->changes.previous; node != &file->changes && !error;
       node = node->previous, count++)
    error = undo(file, CONTAINER_OF(node, struct change, link));
  uint64_t kept = xuv_world_random(world, count + 1);
  bool is_scattered = world_chance(world, CERTAIN / 2);
  uint64_t index = 0;
  LIST_EACH(node, &file->changes) {
    struct change *change = CONTAINER_OF(node, struct change, link);
    size_t size = change->new_size;
    bool survives =
        index < kept || (index > kept && is_scattered && world_chance(world, CERTAIN / 2));
    if (index++ == kept && size > 0 && world_chance(world, CERTAIN / 2)) {
      size = (size_t)xuv_world_random(world, size);
      survives = size > 0;
    }
    if (!survives || size < change->new_size)
      journal_note(host, survives ? "file torn" : "file lost", NULL, NULL, size);
    if (survives && !error)
      error = redo(file, change, size);
  }
  return error;
}
