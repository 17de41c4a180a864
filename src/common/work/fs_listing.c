/* Listing a folder, whole and sorted or a batch at a time. */
#include <stdlib.h>

#include "base/memory.h"
#include "seam/os_fs.h"
#include "work/fs.h"

struct folder {
  uv_dirent_t *entries;
  size_t capacity;
  void *listing;
  uv_dirent_t next; /* read from `listing` but not yet copied, if it has a name */
};
OVERLAY(folder, uv_dir_t)
SAME_FIELD(struct folder, capacity, uv_dir_t, nentries);

static bool is_dots(const char *name) {
  return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

/* Gives `entry` a name of its own. One that there is no memory for waits for the next call. */
static int take_entry(struct folder *folder, uv_dirent_t *entry) {
  while (!folder->next.name || is_dots(folder->next.name)) {
    folder->next.name = NULL;
    int error = os_fs_readdir(folder->listing, &folder->next);
    if (error)
      return error;
  }
  const char *name = memory_copy_string(folder->next.name);
  if (!name)
    return UV_ENOMEM;
  *entry = (uv_dirent_t){name, folder->next.type};
  folder->next.name = NULL;
  return 0;
}

void fs_listing_free_names(uv_dirent_t *entries, ssize_t count) {
  for (ssize_t i = 0; i < count; i++) {
    memory_free((char *)entries[i].name);
    entries[i].name = NULL;
  }
}

int fs_listing_open(uv_fs_t *req) {
  struct folder *folder = memory_allocate_zeroed(1, sizeof(uv_dir_t));
  if (!folder)
    return UV_ENOMEM;
  int error = os_fs_opendir(req->path, &folder->listing);
  if (error)
    memory_free(folder);
  else
    req->ptr = folder;
  return error;
}

/* An error after some entries is held back: if it lasts, the next call gets it. */
ssize_t fs_listing_read(uv_dir_t *dir) {
  size_t count = 0;
  int error = 0;
  while (count < dir->nentries && (error = take_entry(folder_of(dir), &dir->dirents[count])) == 0)
    count++;
  return count > 0 || error == UV_EOF ? (ssize_t)count : error;
}

int fs_listing_close(uv_fs_t *req) {
  os_fs_closedir(folder_of(req->ptr)->listing);
  memory_free(req->ptr);
  req->ptr = NULL;
  return 0;
}

static int grow(struct folder *folder) {
  size_t capacity = LARGER(2 * folder->capacity, 16);
  uv_dirent_t *entries = memory_resize(folder->entries, capacity, sizeof *entries);
  if (!entries)
    return UV_ENOMEM;
  folder->entries = entries;
  folder->capacity = capacity;
  return 0;
}

static int compare_names(const void *left, const void *right) {
  return strcmp(((const uv_dirent_t *)left)->name, ((const uv_dirent_t *)right)->name);
}

ssize_t fs_listing_scan(uv_fs_t *req) {
  struct folder folder = {0};
  int error = os_fs_opendir(req->path, &folder.listing);
  if (error)
    return error;
  size_t count = 0;
  while ((count < folder.capacity || (error = grow(&folder)) == 0) &&
         (error = take_entry(&folder, &folder.entries[count])) == 0)
    count++;
  os_fs_closedir(folder.listing);

  if (error != UV_EOF || count == 0) {
    fs_listing_free_names(folder.entries, (ssize_t)count);
    memory_free(folder.entries);
    return error == UV_EOF ? 0 : error;
  }
  qsort(folder.entries, count, sizeof *folder.entries, compare_names);
  req->ptr = folder.entries;
  return (ssize_t)count;
}

void fs_listing_free_scan(uv_fs_t *req) {
  if (req->ptr)
    fs_listing_free_names(req->ptr, req->result);
  memory_free(req->ptr);
  req->ptr = NULL;
}

int uv_fs_scandir_next(uv_fs_t *req, uv_dirent_t *ent) {
  if (!req || !ent || req->fs_type != UV_FS_SCANDIR)
    return UV_EINVAL;
  if (req->result < 0)
    return (int)req->result;
  struct fs_call *call = fs_call_of(req);
  if (!req->ptr || call->taken == (size_t)req->result) {
    fs_listing_free_scan(req);
    return UV_EOF;
  }
  *ent = ((const uv_dirent_t *)req->ptr)[call->taken++];
  return 0;
}
