/* Copying a file, or cloning it on a volume that can share blocks, as ReFS can. */
#include "fs/file.h"

#include <winioctl.h>

/* FSCTL_DUPLICATE_EXTENTS_TO_FILE, its argument, and FILE_SUPPORTS_BLOCK_REFCOUNTING. */
#define SHARE_RANGE CTL_CODE(FILE_DEVICE_FILE_SYSTEM, 209, METHOD_BUFFERED, FILE_WRITE_DATA)
struct shared_range {
  HANDLE source;
  int64_t from, to, size;
};
#define VOLUME_SHARES_BLOCKS 0x08000000

#define RANGE_LIMIT (INT64_C(1) << 30)

/* Ranges are of whole clusters. The target must be sparse if the source is, and may be if not. */
static int share_blocks(HANDLE source, HANDLE target, int64_t size, int64_t cluster) {
  DWORD unused;
  int error =
      file_outcome(DeviceIoControl(target, FSCTL_SET_SPARSE, NULL, 0, NULL, 0, &unused, NULL));
  if (!error)
    error = file_resize(target, size);
  int64_t end = (size + cluster - 1) / cluster * cluster;
  for (int64_t done = 0; !error && done < end; done += RANGE_LIMIT) {
    struct shared_range range = {source, done, done, SMALLER(end - done, RANGE_LIMIT)};
    error = file_outcome(
        DeviceIoControl(target, SHARE_RANGE, &range, sizeof range, NULL, 0, &unused, NULL));
  }
  return error;
}

static bool same_time(uv_timespec_t first, uv_timespec_t second) {
  return first.tv_sec == second.tv_sec && first.tv_nsec == second.tv_nsec;
}

/* The id alone proves nothing: ReFS has longer ones, and some drives give all files the same. */
static bool is_same_file(const uv_stat_t *source, const char *target_path) {
  uv_stat_t target;
  return os_fs_stat(target_path, LINKS_FOLLOW, &target) == 0 && target.st_dev == source->st_dev &&
         target.st_ino == source->st_ino && target.st_size == source->st_size &&
         same_time(target.st_mtim, source->st_mtim) && same_time(target.st_ctim, source->st_ctim) &&
         same_time(target.st_birthtim, source->st_birthtim);
}

/* The target keeps its content until the clone is known to be possible. */
static int clone_into(HANDLE source, const uv_stat_t *status, const char *path, uv_file target) {
  uv_stat_t existing;
  uv_statfs_t volume;
  int error = os_fs_fstat(target, &existing);
  if (!error && existing.st_dev != status->st_dev)
    error = file_fail(ERROR_NOT_SAME_DEVICE, UV_EXDEV);
  if (!error)
    error = os_fs_statfs(path, &volume);
  return error ? error
               : share_blocks(source, uv_get_osfhandle(target), (int64_t)status->st_size,
                              (int64_t)volume.f_bsize);
}

static int clone_to(HANDLE source, const uv_stat_t *status, const char *path, int flags) {
  DWORD features = 0;
  GetVolumeInformationByHandleW(source, NULL, 0, NULL, NULL, &features, NULL, 0);
  if (!(features & VOLUME_SHARES_BLOCKS))
    return file_fail(ERROR_NOT_SUPPORTED, UV_ENOSYS);
  uv_file target =
      os_fs_open(path, UV_FS_O_CREAT | UV_FS_O_EXCL | UV_FS_O_RDWR, (int)status->st_mode);
  bool is_new = target >= 0;
  if (target == UV_EEXIST && !(flags & UV_FS_COPYFILE_EXCL)) {
    if (is_same_file(status, path))
      return 0;
    target = os_fs_open(path, UV_FS_O_RDWR, 0);
  }
  if (target < 0)
    return target;
  int error = clone_into(source, status, path, target);
  DWORD reason = GetLastError();
  (void)os_fs_close(target);
  if (error && is_new)
    (void)os_fs_unlink(path);
  return file_fail(reason, error);
}

static BOOL copy_over(const WCHAR *source, const WCHAR *target) {
  return CopyFileW(source, target, FALSE);
}

static BOOL copy_new(const WCHAR *source, const WCHAR *target) {
  return CopyFileW(source, target, TRUE);
}

/* A copy onto the source itself is refused as a sharing violation, and only then are ids asked. */
static int copy(const char *source_path, const char *target_path, bool exclusive) {
  int error = path_apply_to_pair(exclusive ? copy_new : copy_over, source_path, target_path);
  if (error != UV_EBUSY)
    return error;
  DWORD reason = GetLastError();
  uv_stat_t source;
  if (os_fs_stat(source_path, LINKS_FOLLOW, &source) == 0 && is_same_file(&source, target_path))
    return exclusive ? file_fail(ERROR_FILE_EXISTS, UV_EEXIST) : 0;
  return file_fail(reason, error);
}

/* CopyFileW() clones by itself where Windows can, so only a forced clone is made by hand. */
int os_fs_copyfile(const char *source_path, const char *target_path, int flags) {
  if (!(flags & UV_FS_COPYFILE_FICLONE_FORCE))
    return copy(source_path, target_path, flags & UV_FS_COPYFILE_EXCL);
  uv_stat_t source;
  HANDLE handle;
  int error = os_fs_stat(source_path, LINKS_FOLLOW, &source);
  if (!error)
    error = path_open(source_path, GENERIC_READ, LINKS_FOLLOW, &handle);
  return error ? error : file_finish(handle, clone_to(handle, &source, target_path, flags));
}
