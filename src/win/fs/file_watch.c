/* File events from ReadDirectoryChangesW. It takes only folders, so a file is watched by picking
 * its name out of its folder's events. */
#include "seam/file_watch.h"

#include <wchar.h>

#include "fs/file.h"
#include "operation.h"

#define WANTED_CHANGES                                                                             \
  (FILE_NOTIFY_CHANGE_FILE_NAME | FILE_NOTIFY_CHANGE_DIR_NAME | FILE_NOTIFY_CHANGE_ATTRIBUTES |    \
   FILE_NOTIFY_CHANGE_SIZE | FILE_NOTIFY_CHANGE_LAST_WRITE | FILE_NOTIFY_CHANGE_LAST_ACCESS |      \
   FILE_NOTIFY_CHANGE_CREATION | FILE_NOTIFY_CHANGE_SECURITY)

enum {
  /* The kernel pins as much again for the events between two reads. */
  BUFFER_SIZE = 16384,
  PATH_SIZE = 32768,
  SHORT_NAME_SIZE = 14
};

struct file_watch {
  struct operation read;
  uv_fs_event_t *owner;
  const char *name; /* to report for the watched file or folder itself; NULL once closed */
  HANDLE folder;
  bool recursive;
  WCHAR *path; /* of the folder: absolute, and ending in a backslash */
  WCHAR *file; /* the name watched in it, or NULL for all */
  WCHAR short_file[SHORT_NAME_SIZE];
  DWORD buffer[BUFFER_SIZE / sizeof(DWORD)];
};

static void watch_free(struct file_watch *watch) {
  memory_free(watch->path);
  memory_free(watch->file);
  memory_free(watch);
}

/* `first` and then `length` characters of `second`, for memory_free(). */
static WCHAR *join(const WCHAR *first, const WCHAR *second, size_t length) {
  size_t start = wcslen(first);
  WCHAR *joined = memory_allocate_zeroed(start + length + 1, sizeof(WCHAR));
  if (joined) {
    wmemcpy(joined, first, start);
    wmemcpy(joined + start, second, length);
  }
  return joined;
}

static bool same_name(const WCHAR *name, size_t length, const WCHAR *other) {
  return CompareStringOrdinal(name, (int)length, other, -1, TRUE) == CSTR_EQUAL;
}

/* An event spells a name as the program that caused it did, perhaps in its 8.3 form. Gives the long
 * form of the whole path, for memory_free(), or NULL if there is no need or the file is gone. */
static WCHAR *long_path_of(const struct file_watch *watch, const WCHAR *name, size_t length) {
  WCHAR *path = wmemchr(name, L'~', length) ? join(watch->path, name, length) : NULL;
  WCHAR *full = path ? memory_resize(NULL, PATH_SIZE, sizeof(WCHAR)) : NULL;
  DWORD size = full ? GetLongPathNameW(path, full, PATH_SIZE) : 0;
  memory_free(path);
  size_t start = wcslen(watch->path);
  if (size > start && size < PATH_SIZE && same_name(full, start, watch->path))
    return full;
  memory_free(full);
  return NULL;
}

static void report_entry(struct file_watch *watch, const WCHAR *name, size_t length, int events) {
  WCHAR *full = long_path_of(watch, name, length);
  char *text;
  int error = full ? wide_to_text(full + wcslen(watch->path), -1, &text)
                   : wide_to_text(name, (ssize_t)length, &text);
  if (error)
    fs_event_report_loss(watch->owner);
  else
    fs_event_report(watch->owner, text, events);
  memory_free(text);
  memory_free(full);
}

static void report_changes(struct file_watch *watch) {
  for (const char *next = (const char *)watch->buffer; next;) {
    const FILE_NOTIFY_INFORMATION *change = (const void *)next;
    const WCHAR *name = change->FileName;
    size_t length = change->FileNameLength / sizeof(WCHAR);
    int events = change->Action == FILE_ACTION_MODIFIED ? UV_CHANGE : UV_RENAME;
    if (!watch->file)
      report_entry(watch, name, length, events);
    else if (same_name(name, length, watch->file) || same_name(name, length, watch->short_file))
      fs_event_report(watch->owner, watch->name, events);
    next = change->NextEntryOffset ? next + change->NextEntryOffset : NULL;
  }
}

static bool is_being_deleted(HANDLE folder) {
  FILE_STANDARD_INFO info;
  return GetFileInformationByHandleEx(folder, FileStandardInfo, &info, sizeof info) &&
         info.DeletePending;
}

/* Ends the watch. Closing a deleted folder is what frees its name. */
static void stop_on_error(struct file_watch *watch, int error) {
  if (is_being_deleted(watch->folder))
    fs_event_report(watch->owner, watch->name, UV_RENAME);
  else
    fs_event_report_error(watch->owner, NULL, error);
  CloseHandle(watch->folder);
  watch->folder = INVALID_HANDLE_VALUE;
}

static void on_read(struct operation *read);

static int start_read(struct loop *loop, struct file_watch *watch) {
  (void)operation_begin(loop, &watch->read, on_read, ROUTE_PORT); /* this route cannot fail */
  watch->read.pending =
      ReadDirectoryChangesW(watch->folder, watch->buffer, sizeof watch->buffer, watch->recursive,
                            WANTED_CHANGES, NULL, &watch->read.overlapped, NULL);
  return file_outcome(watch->read.pending);
}

static void on_read(struct operation *read) {
  struct file_watch *watch = CONTAINER_OF(read, struct file_watch, read);
  if (!watch->name) {
    fs_event_unpin(watch->owner);
    watch_free(watch);
    return;
  }
  /* An overflow is a success of some kind, with nothing read. */
  int error = NT_SUCCESS((NTSTATUS)read->overlapped.Internal) ? 0 : read->status;
  if (!error && read->size == 0)
    fs_event_report_loss(watch->owner);
  else if (!error)
    report_changes(watch);
  if (!error)
    error = start_read(read->loop, watch);
  if (error)
    stop_on_error(watch, error);
}

/* Gives the path with links followed and long names. Some drives cannot, and have no links. */
static int resolve(const char *path, WCHAR resolved[PATH_SIZE]) {
  HANDLE handle;
  int error = path_open(path, 0, LINKS_FOLLOW, &handle);
  if (error)
    return error;
  DWORD length = GetFinalPathNameByHandleW(handle, resolved, PATH_SIZE, VOLUME_NAME_DOS);
  CloseHandle(handle);
  if (length == 0) {
    WCHAR *wide;
    error = path_to_wide(path, &wide);
    if (error)
      return error;
    length = GetFullPathNameW(wide, PATH_SIZE, resolved, NULL);
    error = file_outcome(length > 0);
    memory_free(wide);
  }
  return length < PATH_SIZE ? error : UV_ENAMETOOLONG;
}

static int set_file_target(struct file_watch *watch, const WCHAR *path) {
  const WCHAR *slash = wcsrchr(path, L'\\');
  if (!slash)
    return UV_EINVAL;
  WIN32_FIND_DATAW found;
  HANDLE search = FindFirstFileW(path, &found);
  if (search != INVALID_HANDLE_VALUE) {
    wmemcpy(watch->short_file, found.cAlternateFileName, SHORT_NAME_SIZE);
    FindClose(search);
  }
  watch->recursive = false;
  watch->path = join(L"", path, (size_t)(slash + 1 - path));
  watch->file = join(slash + 1, L"", 0);
  return watch->path && watch->file ? 0 : UV_ENOMEM;
}

static int set_target(struct file_watch *watch, const WCHAR *path) {
  DWORD attributes = GetFileAttributesW(path);
  if (attributes == INVALID_FILE_ATTRIBUTES)
    return win_last_error();
  if (!(attributes & FILE_ATTRIBUTE_DIRECTORY))
    return set_file_target(watch, path);
  watch->path = join(path, L"\\", path[wcslen(path) - 1] != L'\\');
  return watch->path ? 0 : UV_ENOMEM;
}

static int open_folder(struct loop *loop, struct file_watch *watch) {
  watch->folder = CreateFileW(watch->path, FILE_LIST_DIRECTORY, SHARE_ALL, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OVERLAPPED, NULL);
  if (watch->folder == INVALID_HANDLE_VALUE)
    return win_last_error();
  int error = poller_attach(&loop->poller, watch->folder);
  if (!error)
    error = start_read(loop, watch);
  if (error)
    CloseHandle(watch->folder);
  return error;
}

static const char *last_component(const char *path) {
  for (const char *separator; (separator = strpbrk(path, "/\\"));)
    path = separator + 1;
  return path;
}

int file_watch_open(uv_fs_event_t *owner, const char *path, bool recursive,
                    struct file_watch **result) {
  struct file_watch *watch = memory_allocate_zeroed(1, sizeof *watch);
  if (!watch)
    return UV_ENOMEM;
  watch->owner = owner;
  watch->name = last_component(path);
  watch->recursive = recursive;

  WCHAR *resolved = memory_resize(NULL, PATH_SIZE, sizeof(WCHAR));
  int error = resolved ? resolve(path, resolved) : UV_ENOMEM;
  if (!error)
    error = set_target(watch, resolved);
  memory_free(resolved);
  if (!error)
    error = open_folder(loop_of(owner->loop), watch);
  if (error)
    watch_free(watch);
  else
    *result = watch;
  return error;
}

void file_watch_close(struct file_watch *watch) {
  if (watch->folder == INVALID_HANDLE_VALUE) {
    watch_free(watch);
    return;
  }
  operation_cancel(&watch->read, watch->folder);
  CloseHandle(watch->folder);
  watch->name = NULL;
  fs_event_pin(watch->owner);
}

bool file_watch_is_same(const struct file_watch *watch, const struct file_watch *other) {
  (void)watch;
  (void)other;
  return false;
}
