/* The system types of Windows, and the storage that each handle and request reserves there. */
#ifndef UV_WIN_H
#define UV_WIN_H

#ifndef _WIN32_WINNT
#  define _WIN32_WINNT 0x0A00
#endif

/* First, or windows.h brings in the older winsock.h. */
#include <winsock2.h>

#include <fcntl.h>
#include <mswsock.h>
#include <process.h>
#include <signal.h>
#include <stdint.h>
#include <sys/stat.h>
#include <windows.h>
#include <ws2tcpip.h>

#if !defined(_SSIZE_T_) && !defined(_SSIZE_T_DEFINED)
typedef intptr_t ssize_t;
#  define SSIZE_MAX INTPTR_MAX
#  define _SSIZE_T_
#  define _SSIZE_T_DEFINED
#endif

/* POSIX names that the API uses and the C runtime lacks. */
#ifndef S_IFLNK
#  define S_IFLNK 0xA000
#endif
#if !defined(S_IFIFO) && defined(_S_IFIFO)
#  define S_IFIFO _S_IFIFO
#endif
#ifndef F_OK
#  define F_OK 0
#endif
#ifndef X_OK
#  define X_OK 1
#endif
#ifndef W_OK
#  define W_OK 2
#endif
#ifndef R_OK
#  define R_OK 4
#endif
#ifndef SIGHUP
#  define SIGHUP 1
#endif
#ifndef SIGQUIT
#  define SIGQUIT 3
#endif
#ifndef SIGKILL
#  define SIGKILL 9
#endif
#ifndef SIGWINCH
#  define SIGWINCH 28
#endif
#if defined(NSIG) && NSIG <= SIGWINCH
#  undef NSIG
#endif
#ifndef NSIG
#  define NSIG (SIGWINCH + 1)
#endif

/** A run of bytes that the caller owns. Laid out as `WSABUF`. */
typedef struct uv_buf_t {
  ULONG len;
  char *base;
} uv_buf_t;

typedef int uv_file;                 /**< A descriptor of the C runtime. */
typedef SOCKET uv_os_sock_t;         /**< A socket. */
typedef HANDLE uv_os_fd_t;           /**< The system's own name for an open file. */
typedef int uv_pid_t;                /**< A process id. */
typedef unsigned char uv_uid_t;      /**< A user id; unused on Windows. */
typedef unsigned char uv_gid_t;      /**< A group id; unused on Windows. */
typedef HANDLE uv_thread_t;          /**< A thread. */
typedef HANDLE uv_sem_t;             /**< A counting semaphore. */
typedef CRITICAL_SECTION uv_mutex_t; /**< A lock with one holder. */

/** A lock with many readers or one writer. */
typedef struct {
  SRWLOCK lock;
  void *reserved[9];
} uv_rwlock_t;

/** A condition variable. */
typedef struct {
  CONDITION_VARIABLE cond_var;
  void *reserved[7];
} uv_cond_t;

/** Makes a fixed number of threads wait for each other. */
typedef struct {
  uint64_t reserved[8];
} uv_barrier_t;

/** A slot with one value for each thread. */
typedef struct {
  DWORD tls_index;
} uv_key_t;

/** The guard of uv_once(). */
typedef struct uv_once_s {
  unsigned char reserved;
  INIT_ONCE init_once;
} uv_once_t;

/** The initial value of a uv_once_t. */
#define UV_ONCE_INIT                                                                               \
  {                                                                                                \
    0, {                                                                                           \
      NULL                                                                                         \
    }                                                                                              \
  }

/** A loaded shared library. Its fields are private. */
typedef struct {
  HMODULE handle;
  char *errmsg;
} uv_lib_t;

/* Programs allocate handles and requests themselves, so on 64-bit Windows each has exactly libuv's
 * size. */
#define UV__LOOP_TAIL uint64_t reserved_wide[52];
#define UV__STREAM_TAIL uint64_t reserved_stream[19];
#define UV__UDP_TAIL uint64_t reserved_wide[39];
#define UV__TCP_TAIL uint64_t reserved_wide[6];
#define UV__PIPE_TAIL uint64_t reserved_wide[36];
#define UV__TTY_TAIL                                                                               \
  HANDLE handle;                                                                                   \
  uint64_t reserved_wide[8];
#define UV__POLL_TAIL uint64_t reserved_wide[39];
#define UV__TIMER_TAIL uint64_t reserved_wide[8];
#define UV__ASYNC_TAIL uint64_t reserved_wide[16];
#define UV__PROCESS_TAIL uint64_t reserved_wide[19];
#define UV__SIGNAL_TAIL uint64_t reserved_wide[19];
#define UV__FS_EVENT_TAIL uint64_t reserved_wide[21];
#define UV__REQ_TAIL uint64_t reserved_request[6];
#define UV__WRITE_TAIL uint64_t reserved_wide[5];
#define UV__CONNECT_TAIL
#define UV__UDP_SEND_TAIL
#define UV__GETADDRINFO_WORDS 10
#define UV__DIR_WORDS 80
#define UV__SYSTEM_REQ_TYPES                                                                       \
  UV_ACCEPT, UV_FS_EVENT_REQ, UV_POLL_REQ, UV_PROCESS_EXIT, UV_READ, UV_UDP_RECV, UV_WAKEUP,       \
      UV_SIGNAL_REQ,

/* Flags for uv_fs_open(). One that Windows lacks is 0. */
#define UV_FS_O_APPEND _O_APPEND
#define UV_FS_O_CREAT _O_CREAT
#define UV_FS_O_EXCL _O_EXCL
#define UV_FS_O_RANDOM _O_RANDOM
#define UV_FS_O_RDONLY _O_RDONLY
#define UV_FS_O_RDWR _O_RDWR
#define UV_FS_O_SEQUENTIAL _O_SEQUENTIAL
#define UV_FS_O_SHORT_LIVED _O_SHORT_LIVED
#define UV_FS_O_TEMPORARY _O_TEMPORARY
#define UV_FS_O_TRUNC _O_TRUNC
#define UV_FS_O_WRONLY _O_WRONLY
#define UV_FS_O_DIRECT 0x02000000  /**< Bypass the system's cache. */
#define UV_FS_O_DSYNC 0x04000000   /**< Write through to the disk. */
#define UV_FS_O_SYNC 0x08000000    /**< Write through to the disk. */
#define UV_FS_O_EXLOCK 0x10000000  /**< Share the file with no other opener. */
#define UV_FS_O_FILEMAP 0x20000000 /**< Prefer a file mapping for reads and writes. */
#define UV_FS_O_DIRECTORY 0
#define UV_FS_O_NOATIME 0
#define UV_FS_O_NOCTTY 0
#define UV_FS_O_NOFOLLOW 0
#define UV_FS_O_NONBLOCK 0
#define UV_FS_O_SYMLINK 0

#endif
