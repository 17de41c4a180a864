/* File calls on file systems that behave as Windows' do, and not as Wine's. */
#include "api/fs.h"
#include "imports_win.h"

#include <wchar.h>

/* NTFS takes "a:b" for a stream of the file "a", and a stream cannot be a folder. */
REPLACEMENT(BOOL, CreateDirectoryW, const WCHAR *path, SECURITY_ATTRIBUTES *security) {
  if (!wcschr(path + 2, L':'))
    return real_CreateDirectoryW(path, security);
  SetLastError(ERROR_DIRECTORY);
  return FALSE;
}

TEST_BARE(a_folder_with_a_colon_in_its_name_is_invalid) {
  REPLACE(CreateDirectoryW);
  EXPECT_ERROR(FS(mkdir, "name:stream", 0755), UV_EINVAL);
  EXPECT_ERROR(FS(mkdir, "missing/name", 0755), UV_ENOENT);
}

REPLACEMENT(BOOL, GetFileInformationByHandle, HANDLE file, BY_HANDLE_FILE_INFORMATION *answer) {
  BOOL succeeded = real_GetFileInformationByHandle(file, answer);
  answer->nFileIndexHigh = answer->nFileIndexLow = MAXDWORD;
  return succeeded;
}

TEST_BARE(files_that_share_an_id_are_copied) {
  REPLACE(GetFileInformationByHandle);
  make_file("source", "new");
  make_file("target", "old");
  EXPECT_OK(FS(utime, "source", 1000, 1000));
  EXPECT_OK(FS(utime, "target", 1000, 1000));
  EXPECT_OK(FS(copyfile, "source", "target", 0));
  EXPECT_STR(text_of("target"), "new");

  make_file("target", "older");
  uv_file lock = open_file("target", UV_FS_O_RDONLY | UV_FS_O_EXLOCK);
  EXPECT_ERROR(FS(copyfile, "source", "target", 0), UV_EBUSY);
  EXPECT_OK(FS(close, lock));

  EXPECT_OK(FS(copyfile, "source", "SOURCE", 0));
  EXPECT_STR(text_of("source"), "new");
}

/* With critical errors left to the system, this call would wait in a message box. */
REPLACEMENT(DWORD, GetFileAttributesW, const WCHAR *path) {
  (void)path;
  EXPECT((GetErrorMode() | GetThreadErrorMode()) & SEM_FAILCRITICALERRORS);
  SetLastError(ERROR_NOT_READY);
  return INVALID_FILE_ATTRIBUTES;
}

TEST_BARE(a_drive_with_no_medium_gives_an_error_and_no_dialog) {
  SetErrorMode(SEM_NOGPFAULTERRORBOX);
  REPLACE(GetFileAttributesW);
  EXPECT_ERROR(FS(access, "A:\\file", F_OK), UV_ENODEV);
  EXPECT(GetErrorMode() & SEM_NOGPFAULTERRORBOX);
  replace_import("GetFileAttributesW", (any_import)real_GetFileAttributesW);
}

/* Some network file systems refuse every such request. */
REPLACEMENT(BOOL, DeviceIoControl, void) {
  SetLastError(ERROR_ACCESS_DENIED);
  return FALSE;
}

REPLACEMENT(BOOL, GetVolumeInformationByHandleW, HANDLE file, WCHAR *name, DWORD name_size,
            DWORD *serial, DWORD *longest, DWORD *features, WCHAR *kind, DWORD kind_size) {
  real_GetVolumeInformationByHandleW(file, name, name_size, serial, longest, features, kind,
                                     kind_size);
  *features |= 0x08000000; /* FILE_SUPPORTS_BLOCK_REFCOUNTING */
  return TRUE;
}

TEST_BARE(a_clone_that_is_refused_leaves_the_target_as_it_was) {
  REPLACE(GetVolumeInformationByHandleW);
  REPLACE(DeviceIoControl);
  make_file("source", "new");
  make_file("target", "older");
  EXPECT_ERROR(FS(copyfile, "source", "target", UV_FS_COPYFILE_FICLONE_FORCE), UV_EPERM);
  EXPECT_STR(text_of("target"), "older");
  EXPECT_ERROR(FS(copyfile, "source", "other", UV_FS_COPYFILE_FICLONE_FORCE), UV_EPERM);
  EXPECT(!exists("other"));
  EXPECT_OK(FS(copyfile, "source", "source", UV_FS_COPYFILE_FICLONE_FORCE));
  EXPECT_STR(text_of("source"), "new");
}

TEST_BARE(only_a_reparse_point_is_asked_for_its_target) {
  REPLACE(DeviceIoControl);
  make_file("file", "content");
  EXPECT_OK(FS(lstat, "file"));
  EXPECT_EQ(request.statbuf.st_mode & S_IFMT, S_IFREG);
}
