/* Reads a directory, and keeps its subdirectories and the entries that are to be reported. */
#include "notify/epoll/inotify_listing.h"

#include "base/memory.h"
#include "fs/file.h"

/* A time in whole seconds may be one that the file system has rounded down; FAT's are even. */
bool inotify_changed_since(const struct stat *status, struct timespec since) {
  struct timespec changed = status->st_ctim;
  if (changed.tv_nsec == 0)
    return changed.tv_sec + 2 > since.tv_sec;
  return changed.tv_sec == since.tv_sec ? changed.tv_nsec >= since.tv_nsec
                                        : changed.tv_sec > since.tv_sec;
}

static int open_stream(struct listing *listing) {
  void *stream;
  int error = os_fs_opendir(listing->path, &stream);
  if (error)
    return inotify_open_failure(error);
  listing->stream = stream;
  struct stat status;
  SET_UNINTERRUPTED(error, fstat(dirfd(listing->stream), &status));
  if (error)
    return error;
  if (listing->kind == SCAN_CHANGED) /* in a changed directory, a changed entry may be a new one */
    listing->events = UV_CHANGE | (inotify_changed_since(&status, listing->since) ? UV_RENAME : 0);
  else
    listing->events = listing->kind == SCAN_ALL ? UV_RENAME : 0;
  return file_id_matches(listing->file, &status) ? 0 : SCAN_PATH_IS_STALE;
}

static int flags_of(const struct listing *listing, const uv_dirent_t *entry, bool load_inodes) {
  bool may_be_directory = entry->type == UV_DIRENT_DIR || entry->type == UV_DIRENT_UNKNOWN;
  int flags = listing->events | (may_be_directory ? ENTRY_MAY_BE_DIRECTORY : 0);
  if (listing->kind != SCAN_CHANGED && !(load_inodes && may_be_directory))
    return flags;

  struct stat status;
  int error;
  SET_UNINTERRUPTED(error,
                    fstatat(dirfd(listing->stream), entry->name, &status, AT_SYMLINK_NOFOLLOW));
  if (error || listing->kind != SCAN_CHANGED)
    return error == UV_EACCES && listing->kind == SCAN_CHANGED ? 0 : flags;
  if (S_ISDIR(status.st_mode))
    return ENTRY_MAY_BE_DIRECTORY; /* its own time is looked at once it is watched */
  return inotify_changed_since(&status, listing->since) ? listing->events : 0;
}

static int add_entry(struct listing *listing, const char *name, int flags) {
  size_t size = strlen(name) + 2;
  if (listing->size + size > listing->capacity) {
    char *entries = memory_resize(listing->entries, listing->size + size, 4);
    if (!entries)
      return UV_ENOMEM;
    listing->entries = entries;
    listing->capacity = (listing->size + size) * 4;
  }
  listing->entries[listing->size] = (char)flags;
  memcpy(listing->entries + listing->size + 1, name, size - 1);
  listing->size += size;
  return 0;
}

static int read_entries(struct listing *listing, unsigned *budget, bool load_inodes) {
  int error = listing->stream ? 0 : open_stream(listing);
  for (uv_dirent_t entry; !error && *budget > 0; --*budget) {
    error = os_fs_readdir(listing->stream, &entry);
    if (error || strcmp(entry.name, ".") == 0 || strcmp(entry.name, "..") == 0)
      continue;
    int flags = flags_of(listing, &entry, load_inodes);
    error = flags ? add_entry(listing, entry.name, flags) : 0;
  }
  if (!error)
    return SCAN_UNFINISHED;
  return error == UV_EOF ? 0 : error;
}

static void close_stream(struct listing *listing) {
  if (listing->stream)
    os_fs_closedir(listing->stream);
  listing->stream = NULL;
}

void inotify_listing_read(struct listing *listing, unsigned *budget, bool load_inodes) {
  listing->status = read_entries(listing, budget, load_inodes);
  if (listing->status != SCAN_UNFINISHED)
    close_stream(listing);
}

void inotify_listing_free(struct listing *listing) {
  list_remove(&listing->node);
  close_stream(listing);
  memory_free(listing->entries);
  memory_free(listing);
}
