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

static int clone_to(HANDLE source, const uv_stat_t *status, const char *path, int flags) {
  DWORD features = 0;
  GetVolumeInformationByHandleW(source, NULL, 0, NULL, NULL, &features, NULL, 0);
  if (!(features & VOLUME_SHARES_BLOCKS))
    return file_fail(ERROR_NOT_SUPPORTED, UV_ENOSYS);
  int replacing = flags & UV_FS_COPYFILE_EXCL ? UV_FS_O_EXCL : UV_FS_O_TRUNC;
  uv_file target = os_fs_open(path, UV_FS_O_CREAT | UV_FS_O_RDWR | replacing, (int)status->st_mode);
  if (target < 0)
    return target;
  uv_statfs_t volume;
  int error = os_fs_statfs(path, &volume);
  if (!error)
    error = share_blocks(source, uv_get_osfhandle(target), (int64_t)status->st_size,
                         (int64_t)volume.f_bsize);
  DWORD reason = GetLastError();
  (void)os_fs_close(target);
  if (error)
    (void)os_fs_unlink(path);
  return file_fail(reason, error);
}

static BOOL copy_over(const WCHAR *source, const WCHAR *target) {
  return CopyFileW(source, target, FALSE);
}

static BOOL copy_new(const WCHAR *source, const WCHAR *target) {
  return CopyFileW(source, target, TRUE);
}

/* CopyFileW() clones by itself where Windows can, so only a forced clone is made by hand. */
int os_fs_copyfile(const char *source_path, const char *target_path, int flags) {
  uv_stat_t source;
  uv_stat_t target;
  int error = os_fs_stat(source_path, LINKS_FOLLOW, &source);
  if (error)
    return error;
  bool exclusive = flags & UV_FS_COPYFILE_EXCL;
  if (!exclusive && source.st_ino != 0 && os_fs_stat(target_path, LINKS_FOLLOW, &target) == 0 &&
      target.st_dev == source.st_dev && target.st_ino == source.st_ino)
    return 0;
  if (!(flags & UV_FS_COPYFILE_FICLONE_FORCE))
    return path_apply_to_pair(exclusive ? copy_new : copy_over, source_path, target_path);

  HANDLE handle;
  error = path_open(source_path, GENERIC_READ, LINKS_FOLLOW, &handle);
  return error ? error : file_finish(handle, clone_to(handle, &source, target_path, flags));
}
