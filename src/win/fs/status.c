/* The status of a file or a volume, in the terms of Unix. */
#include <sys/stat.h>

#include "fs/file.h"

#define USUAL_BLOCK_SIZE 4096
#define FULL_SIZE_INFORMATION 7 /* FileFsFullSizeInformation */

static uv_timespec_t convert_time(int64_t ticks) {
  int64_t seconds = ticks / TICKS_PER_SECOND - TICKS_BEFORE_1970 / TICKS_PER_SECOND;
  return (uv_timespec_t){(long)seconds, (long)(ticks % TICKS_PER_SECOND * NS_PER_TICK)};
}

static uint64_t join(DWORD high, DWORD low) {
  return (uint64_t)high << 32 | low;
}

static uv_timespec_t convert_file_time(FILETIME time) {
  return convert_time((int64_t)ticks_of(time));
}

static void describe(const BY_HANDLE_FILE_INFORMATION *file, uv_stat_t *status) {
  bool is_folder = file->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
  uint64_t size = is_folder ? 0 : join(file->nFileSizeHigh, file->nFileSizeLow);
  *status = (uv_stat_t){
      .st_dev = file->dwVolumeSerialNumber,
      .st_mode = (is_folder ? S_IFDIR : S_IFREG) |
                 (file->dwFileAttributes & FILE_ATTRIBUTE_READONLY ? 0444 : 0666),
      .st_nlink = file->nNumberOfLinks,
      .st_ino = join(file->nFileIndexHigh, file->nFileIndexLow),
      .st_size = size,
      .st_blksize = USUAL_BLOCK_SIZE,
      .st_blocks = (size + 511) / 512,
      .st_atim = convert_file_time(file->ftLastAccessTime),
      .st_mtim = convert_file_time(file->ftLastWriteTime),
      .st_ctim = convert_file_time(file->ftLastWriteTime),
      .st_birthtim = convert_file_time(file->ftCreationTime),
  };
}

/* As on Unix, a link's size is the length of its target. */
static int mark_if_link(HANDLE handle, uv_stat_t *status) {
  char *target;
  int error = link_read(handle, &target);
  if (error)
    return error == UV_EINVAL ? 0 : error;
  status->st_mode = S_IFLNK | (status->st_mode & 0777);
  status->st_size = strlen(target);
  memory_free(target);
  return 0;
}

static int status_of_handle(HANDLE handle, enum links links, uv_stat_t *status) {
  DWORD type = GetFileType(handle);
  if (type == FILE_TYPE_CHAR || type == FILE_TYPE_PIPE) {
    *status = (uv_stat_t){.st_mode = (type == FILE_TYPE_CHAR ? S_IFCHR : S_IFIFO) | 0666,
                          .st_nlink = 1,
                          .st_blksize = USUAL_BLOCK_SIZE};
    return 0;
  }
  BY_HANDLE_FILE_INFORMATION file;
  FILE_BASIC_INFO times;
  FILE_STANDARD_INFO sizes;
  if (!GetFileInformationByHandle(handle, &file))
    return win_last_error();
  describe(&file, status);
  if (GetFileInformationByHandleEx(handle, FileBasicInfo, &times, sizeof times))
    status->st_ctim = convert_time(times.ChangeTime.QuadPart);
  if (GetFileInformationByHandleEx(handle, FileStandardInfo, &sizes, sizeof sizes))
    status->st_blocks = (uint64_t)sizes.AllocationSize.QuadPart / 512;
  bool may_be_link = links == LINKS_KEEP && file.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT;
  return may_be_link ? mark_if_link(handle, status) : 0;
}

/* A file that nobody may open, such as the page file, is still described by its folder. */
static bool status_from_folder(const char *path, uv_stat_t *status) {
  WCHAR *wide;
  WIN32_FIND_DATAW found;
  if (strpbrk(strncmp(path, "\\\\?\\", 4) == 0 ? path + 4 : path, "*?<>\"") ||
      path_to_wide(path, &wide) != 0)
    return false;
  HANDLE search = FindFirstFileExW(wide, FindExInfoBasic, &found, FindExSearchNameMatch, NULL, 0);
  memory_free(wide);
  if (search == INVALID_HANDLE_VALUE)
    return false;
  FindClose(search);
  if (found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT)
    return false;
  describe(&(BY_HANDLE_FILE_INFORMATION){.dwFileAttributes = found.dwFileAttributes,
                                         .ftCreationTime = found.ftCreationTime,
                                         .ftLastAccessTime = found.ftLastAccessTime,
                                         .ftLastWriteTime = found.ftLastWriteTime,
                                         .nFileSizeHigh = found.nFileSizeHigh,
                                         .nFileSizeLow = found.nFileSizeLow,
                                         .nNumberOfLinks = 1},
           status);
  return true;
}

int os_fs_stat(const char *path, enum links links, uv_stat_t *status) {
  HANDLE handle;
  int error = path_open(path, FILE_READ_ATTRIBUTES, links, &handle);
  if (error) {
    DWORD reason = GetLastError();
    bool is_refused = error == UV_EBUSY || error == UV_EPERM;
    return is_refused && status_from_folder(path, status) ? 0 : file_fail(reason, error);
  }
  return file_finish(handle, status_of_handle(handle, links, status));
}

int os_fs_fstat(uv_file file, uv_stat_t *status) {
  HANDLE handle;
  int error = file_handle(file, &handle);
  return error ? error : status_of_handle(handle, LINKS_FOLLOW, status);
}

int os_fs_statfs(const char *path, uv_statfs_t *volume) {
  struct {
    uint64_t clusters, available, free;
    ULONG sectors_per_cluster, sector_size;
  } size;
  IO_STATUS_BLOCK block;
  HANDLE handle;
  int error = path_open(path, FILE_READ_ATTRIBUTES, LINKS_FOLLOW, &handle);
  if (error)
    return error;
  NTSTATUS status =
      NtQueryVolumeInformationFile(handle, &block, &size, sizeof size, FULL_SIZE_INFORMATION);
  CloseHandle(handle);
  if (status != 0)
    return file_fail(RtlNtStatusToDosError(status), win_status_error(status));
  uint64_t cluster_size = (uint64_t)size.sectors_per_cluster * size.sector_size;
  *volume = (uv_statfs_t){.f_bsize = cluster_size,
                          .f_frsize = cluster_size,
                          .f_blocks = size.clusters,
                          .f_bfree = size.free,
                          .f_bavail = size.available};
  return 0;
}
