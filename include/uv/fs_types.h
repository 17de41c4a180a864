/* The requests and results of file operations. */
#ifndef UV_FS_TYPES_H
#define UV_FS_TYPES_H

#include "clock.h"
#include "request.h"

#ifdef __cplusplus
extern "C" {
#endif

/** What a uv_fs_t does. */
typedef enum {
  UV_FS_UNKNOWN = -1,
  UV_FS_CUSTOM,
  UV_FS_OPEN,
  UV_FS_CLOSE,
  UV_FS_READ,
  UV_FS_WRITE,
  UV_FS_SENDFILE,
  UV_FS_STAT,
  UV_FS_LSTAT,
  UV_FS_FSTAT,
  UV_FS_FTRUNCATE,
  UV_FS_UTIME,
  UV_FS_FUTIME,
  UV_FS_ACCESS,
  UV_FS_CHMOD,
  UV_FS_FCHMOD,
  UV_FS_FSYNC,
  UV_FS_FDATASYNC,
  UV_FS_UNLINK,
  UV_FS_RMDIR,
  UV_FS_MKDIR,
  UV_FS_MKDTEMP,
  UV_FS_RENAME,
  UV_FS_SCANDIR,
  UV_FS_LINK,
  UV_FS_SYMLINK,
  UV_FS_READLINK,
  UV_FS_CHOWN,
  UV_FS_FCHOWN,
  UV__LIBUV_ORDER(UV_FS_REALPATH, UV_FS_COPYFILE, UV_FS_LCHOWN),
  UV_FS_OPENDIR,
  UV_FS_READDIR,
  UV_FS_CLOSEDIR,
  UV_FS_STATFS,
  UV_FS_MKSTEMP,
  UV_FS_LUTIME
} uv_fs_type;

/** A file's status, as in stat(2). What the system does not record is 0. */
typedef struct {
  uint64_t st_dev;
  uint64_t st_mode;
  uint64_t st_nlink;
  uint64_t st_uid;
  uint64_t st_gid;
  uint64_t st_rdev;
  uint64_t st_ino;
  uint64_t st_size;
  uint64_t st_blksize;
  uint64_t st_blocks;
  uint64_t st_flags;
  uint64_t st_gen;
  uv_timespec_t st_atim;
  uv_timespec_t st_mtim;
  uv_timespec_t st_ctim;
  uv_timespec_t st_birthtim;
} uv_stat_t;

/** A file system's status, as in statfs(2). What the system does not record is 0. */
struct uv_statfs_s {
  uint64_t f_type;
  uint64_t f_bsize;
  uint64_t f_blocks;
  uint64_t f_bfree;
  uint64_t f_bavail;
  uint64_t f_files;
  uint64_t f_ffree;
  uint64_t f_frsize;
  uint64_t f_spare[3];
};

/** What a directory entry is. Some file systems only ever say UV_DIRENT_UNKNOWN. */
typedef enum {
  UV_DIRENT_UNKNOWN,
  UV_DIRENT_FILE,
  UV_DIRENT_DIR,
  UV_DIRENT_LINK,
  UV_DIRENT_FIFO,
  UV_DIRENT_SOCKET,
  UV_DIRENT_CHAR,
  UV_DIRENT_BLOCK
} uv_dirent_type_t;

/** A directory entry. The name belongs to the request that read it. */
struct uv_dirent_s {
  const char *name;
  uv_dirent_type_t type;
};

/** An open directory, from uv_fs_opendir() until uv_fs_closedir(). */
struct uv_dir_s {
  uv_dirent_t *dirents; /**< Set this to your array before uv_fs_readdir(). */
  size_t nentries;      /**< Set this to its length. */
  void *reserved[UV__DIR_WORDS];
};

/** The operation is over and `req->result` says how it went. Call uv_fs_req_cleanup(). */
typedef void (*uv_fs_cb)(uv_fs_t *req);

/** A file operation. Its named fields are read-only. */
struct uv_fs_s {
  UV_REQ_FIELDS
  uv_fs_type fs_type;
  UV__LIBUV_ONLY(uv_loop_t *loop;)
  uv_fs_cb cb;
  ssize_t result;    /**< An error, or else 0, a count or a descriptor. */
  void *ptr;         /**< A further result, for the operations that say so. */
  const char *path;  /**< The path operated on. */
  uv_stat_t statbuf; /**< The result of the stat operations. */
  void *reserved_word;
  int reserved_ints[4];
  uv_buf_t *bufs; /**< Private; NULL after uv_fs_req_cleanup(). */
  uint64_t reserved_wide[4];
  void *reserved_words[13];
  UV__FS_EXTRA
};

/** Frees what a finished request holds, `path` and `ptr` included. Call it after every
 *  operation. */
UV_EXTERN void uv_fs_req_cleanup(uv_fs_t *req);

/** Reads the request's `fs_type`. */
UV_EXTERN uv_fs_type uv_fs_get_type(const uv_fs_t *req);

/** Reads the request's `result`. */
UV_EXTERN ssize_t uv_fs_get_result(const uv_fs_t *req);

/** The errno, or on Windows the GetLastError() value, behind a failed request. */
UV_EXTERN int uv_fs_get_system_error(const uv_fs_t *req);

/** Reads the request's `ptr`. */
UV_EXTERN void *uv_fs_get_ptr(const uv_fs_t *req);

/** Reads the request's `path`. */
UV_EXTERN const char *uv_fs_get_path(const uv_fs_t *req);

/** Points to the request's `statbuf`. */
UV_EXTERN uv_stat_t *uv_fs_get_statbuf(uv_fs_t *req);

#ifdef __cplusplus
}
#endif

#endif
