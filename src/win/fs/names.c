/* Making, changing and removing the names in folders. */
#include "fs/file.h"
#include "seam/resolver.h"

enum {
  DISPOSITION_EXTENDED = 21, /* FileDispositionInfoEx */
  /* Delete; the name at once, even if the file is open; and though it is read-only. */
  DELETE_AS_ON_UNIX = 0x1 | 0x2 | 0x10,
  TEMPORARY_ATTEMPTS = 100
};

/* For FAT, and for Windows before 1809. The file may have other names, so it stays read-only. */
static int delete_on_close(HANDLE handle, DWORD attributes) {
  FILE_DISPOSITION_INFO disposition = {TRUE};
  HANDLE editor = INVALID_HANDLE_VALUE;
  if (attributes & FILE_ATTRIBUTE_READONLY)
    editor = ReOpenFile(handle, FILE_READ_ATTRIBUTES | FILE_WRITE_ATTRIBUTES, SHARE_ALL,
                        FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT);
  bool unlocked = editor != INVALID_HANDLE_VALUE && file_set_read_only(editor, false) == 0;
  int error = file_outcome(
      SetFileInformationByHandle(handle, FileDispositionInfo, &disposition, sizeof disposition));
  if (unlocked)
    (void)file_set_read_only(editor, true);
  return editor == INVALID_HANDLE_VALUE ? error : file_finish(editor, error);
}

/* A link to a folder is itself a folder to Windows, and both calls remove it. */
static int remove_entry(HANDLE handle, bool wants_folder) {
  FILE_ATTRIBUTE_TAG_INFO kind;
  if (!GetFileInformationByHandleEx(handle, FileAttributeTagInfo, &kind, sizeof kind)) {
    BY_HANDLE_FILE_INFORMATION file; /* FAT knows no tags */
    if (!GetFileInformationByHandle(handle, &file))
      return win_last_error();
    kind = (FILE_ATTRIBUTE_TAG_INFO){file.dwFileAttributes, 0};
  }
  bool is_folder = kind.FileAttributes & FILE_ATTRIBUTE_DIRECTORY;
  bool is_link =
      kind.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT && link_has_tag(kind.ReparseTag);
  if (wants_folder && !is_folder)
    return file_fail(ERROR_DIRECTORY, UV_ENOENT);
  if (!wants_folder && is_folder && !is_link)
    return file_fail(ERROR_ACCESS_DENIED, UV_EPERM);

  ULONG flags = DELETE_AS_ON_UNIX;
  if (SetFileInformationByHandle(handle, (FILE_INFO_BY_HANDLE_CLASS)DISPOSITION_EXTENDED, &flags,
                                 sizeof flags))
    return 0;
  return delete_on_close(handle, kind.FileAttributes);
}

static int remove_path(const char *path, bool wants_folder) {
  HANDLE handle;
  int error = path_open(path, DELETE | FILE_READ_ATTRIBUTES, LINKS_KEEP, &handle);
  return error ? error : file_finish(handle, remove_entry(handle, wants_folder));
}

int os_fs_unlink(const char *path) {
  return remove_path(path, false);
}

int os_fs_rmdir(const char *path) {
  return remove_path(path, true);
}

static BOOL move(const WCHAR *path, const WCHAR *new_path) {
  return MoveFileExW(path, new_path, MOVEFILE_REPLACE_EXISTING);
}

int os_fs_rename(const char *path, const char *new_path) {
  return path_apply_to_pair(move, path, new_path);
}

static BOOL add_name(const WCHAR *path, const WCHAR *new_path) {
  return CreateHardLinkW(new_path, path, NULL);
}

int os_fs_link(const char *path, const char *new_path) {
  return path_apply_to_pair(add_name, path, new_path);
}

int os_fs_mkdir(const char *path, int mode) {
  WCHAR *wide;
  (void)mode;
  int error = path_to_wide(path, &wide);
  if (error)
    return error;
  error = file_outcome(CreateDirectoryW(wide, NULL));
  memory_free(wide);
  /* Callers that make parents on UV_ENOENT would otherwise never end. NTFS gives the second error
   * for a name with a colon, which would be that of a stream. */
  bool is_malformed = GetLastError() == ERROR_INVALID_NAME || GetLastError() == ERROR_DIRECTORY;
  return error && is_malformed ? UV_EINVAL : error;
}

/* Letters are of one case only, since the file system does not tell them apart. */
static int make_temporary(char *pattern, int (*make)(const char *path)) {
  static const char alphabet[] = "abcdefghijklmnopqrstuvwxyz0123456789";
  char *marks = pattern + strlen(pattern) - PATTERN_MARKS;
  int result = UV_EEXIST;
  for (int attempt = 0; result == UV_EEXIST && attempt < TEMPORARY_ATTEMPTS; attempt++) {
    uint64_t bits;
    int error = os_random(&bits, sizeof bits);
    if (error)
      return error;
    for (int i = 0; i < PATTERN_MARKS; i++, bits /= sizeof alphabet - 1)
      marks[i] = alphabet[bits % (sizeof alphabet - 1)];
    result = make(pattern);
  }
  return result;
}

static int make_folder(const char *path) {
  return os_fs_mkdir(path, 0700);
}

int os_fs_mkdtemp(char *pattern) {
  return make_temporary(pattern, make_folder);
}

static int make_file(const char *path) {
  return os_fs_open(path, UV_FS_O_CREAT | UV_FS_O_EXCL | UV_FS_O_RDWR, 0600);
}

int os_fs_mkstemp(char *pattern) {
  return make_temporary(pattern, make_file);
}
