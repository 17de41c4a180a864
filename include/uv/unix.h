/* The system types of Unix, and the storage that each handle and request reserves there. */
#ifndef UV_UNIX_H
#define UV_UNIX_H

#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <pwd.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <termios.h>

#ifdef __APPLE__
#  include <TargetConditionals.h>
#  include <mach/mach.h>
#  include <mach/semaphore.h>
#  include <mach/task.h>
#endif

#ifndef NI_MAXHOST
#  define NI_MAXHOST 1025
#endif
#ifndef NI_MAXSERV
#  define NI_MAXSERV 32
#endif

/** A run of bytes that the caller owns. Laid out as `struct iovec`. */
typedef struct uv_buf_t {
  char *base;
  size_t len;
} uv_buf_t;

typedef int uv_file;                  /**< A file descriptor. */
typedef int uv_os_sock_t;             /**< A socket. */
typedef int uv_os_fd_t;               /**< The system's own name for an open file. */
typedef pid_t uv_pid_t;               /**< A process id. */
typedef uid_t uv_uid_t;               /**< A user id. */
typedef gid_t uv_gid_t;               /**< A group id. */
typedef pthread_t uv_thread_t;        /**< A thread. */
typedef pthread_mutex_t uv_mutex_t;   /**< A lock with one holder. */
typedef pthread_rwlock_t uv_rwlock_t; /**< A lock with many readers or one writer. */
typedef pthread_cond_t uv_cond_t;     /**< A condition variable. */
typedef pthread_key_t uv_key_t;       /**< A slot with one value for each thread. */
typedef pthread_once_t uv_once_t;     /**< The guard of uv_once(). */

/** The initial value of a uv_once_t. */
#define UV_ONCE_INIT PTHREAD_ONCE_INIT

/** A counting semaphore. */
#ifdef __APPLE__
typedef semaphore_t uv_sem_t;
#else
typedef sem_t uv_sem_t;
#endif

/** Makes a fixed number of threads wait for each other. */
#ifdef PTHREAD_BARRIER_SERIAL_THREAD
typedef pthread_barrier_t uv_barrier_t;
#else
typedef struct {
  void *state;
} uv_barrier_t;
#endif

/** A loaded shared library. Its fields are private. */
typedef struct {
  void *handle;
  char *errmsg;
} uv_lib_t;

/** A handle's link to the poller. Programs may read `fd`, though uv_fileno() is the portable
 *  way. */
typedef struct uv__io_s {
  void *reserved_words[5];
  unsigned int reserved_ints[2];
  int fd;
#if !defined(__linux__) && !defined(__sun)
  int reserved_tail[2];
#endif
} uv__io_t;

/* Programs allocate handles and requests themselves, so each has exactly libuv's size. Counting
 * pointers and fixed-width fields apart makes one definition right at 32 and at 64 bits. */
#if defined(__linux__)
#  define UV__LOOP_WORDS 79
#  define UV__STREAM_WORDS 6
#  define UV__FS_EVENT_WORDS 4
#elif defined(__APPLE__)
#  define UV__LOOP_WORDS 86
#  define UV__STREAM_WORDS 7
#  define UV__FS_EVENT_WORDS 25
#else
#  define UV__LOOP_WORDS 72
#  define UV__STREAM_WORDS 6
#  define UV__FS_EVENT_WORDS 9
#endif

#define UV__LOOP_TAIL                                                                              \
  uint64_t reserved_wide[8];                                                                       \
  uv_mutex_t reserved_mutex;                                                                       \
  uv_rwlock_t reserved_rwlock;                                                                     \
  void *reserved_words[UV__LOOP_WORDS - UV__LOOP_WORDS_FEWER];
#define UV__STREAM_TAIL                                                                            \
  void *reserved_head[2];                                                                          \
  uv__io_t io_watcher;                                                                             \
  void *reserved_stream[UV__STREAM_WORDS];                                                         \
  int reserved_ints[2];
#define UV__UDP_TAIL                                                                               \
  void *reserved_head[2];                                                                          \
  uv__io_t io_watcher;                                                                             \
  void *reserved_words[4];
#define UV__TCP_TAIL
#define UV__PIPE_TAIL
#define UV__TTY_TAIL                                                                               \
  struct termios reserved_termios;                                                                 \
  int reserved_int;
#define UV__POLL_TAIL uv__io_t io_watcher;
#define UV__TIMER_TAIL                                                                             \
  void *reserved_words[4];                                                                         \
  uint64_t reserved_wide[3];
#define UV__ASYNC_TAIL void *reserved_words[4];
#define UV__PROCESS_TAIL void *reserved_words[3];
#define UV__SIGNAL_TAIL                                                                            \
  void *reserved_words[4];                                                                         \
  int reserved_ints[2];
#define UV__FS_EVENT_TAIL void *reserved_words[UV__FS_EVENT_WORDS];
#define UV__REQ_TAIL
#define UV__WRITE_TAIL                                                                             \
  void *reserved_words[12];                                                                        \
  int reserved_ints[2];
#define UV__CONNECT_TAIL void *reserved_words[2];
#define UV__UDP_SEND_TAIL                                                                          \
  void *reserved_words[14];                                                                        \
  struct sockaddr_storage reserved_address;
#define UV__GETADDRINFO_WORDS 9
#define UV__DIR_WORDS 5
#define UV__SYSTEM_REQ_TYPES

/* Flags for uv_fs_open(). One that this system lacks is 0. */
#define UV_FS_O_APPEND O_APPEND
#define UV_FS_O_CREAT O_CREAT
#define UV_FS_O_EXCL O_EXCL
#define UV_FS_O_NOCTTY O_NOCTTY
#define UV_FS_O_NONBLOCK O_NONBLOCK
#define UV_FS_O_RDONLY O_RDONLY
#define UV_FS_O_RDWR O_RDWR
#define UV_FS_O_SYNC O_SYNC
#define UV_FS_O_TRUNC O_TRUNC
#define UV_FS_O_WRONLY O_WRONLY
#define UV_FS_O_FILEMAP 0
#define UV_FS_O_RANDOM 0
#define UV_FS_O_SEQUENTIAL 0
#define UV_FS_O_SHORT_LIVED 0
#define UV_FS_O_TEMPORARY 0

#if defined(O_DIRECT)
#  define UV_FS_O_DIRECT O_DIRECT
#elif defined(__O_DIRECT) /* glibc hides the plain name without _GNU_SOURCE. */
#  define UV_FS_O_DIRECT __O_DIRECT
#else
#  define UV_FS_O_DIRECT 0
#endif

#ifdef O_DIRECTORY
#  define UV_FS_O_DIRECTORY O_DIRECTORY
#else
#  define UV_FS_O_DIRECTORY 0
#endif

#ifdef O_DSYNC
#  define UV_FS_O_DSYNC O_DSYNC
#else
#  define UV_FS_O_DSYNC 0
#endif

#ifdef O_EXLOCK
#  define UV_FS_O_EXLOCK O_EXLOCK
#else
#  define UV_FS_O_EXLOCK 0
#endif

#ifdef O_NOATIME
#  define UV_FS_O_NOATIME O_NOATIME
#else
#  define UV_FS_O_NOATIME 0
#endif

#ifdef O_NOFOLLOW
#  define UV_FS_O_NOFOLLOW O_NOFOLLOW
#else
#  define UV_FS_O_NOFOLLOW 0
#endif

#ifdef O_SYMLINK
#  define UV_FS_O_SYMLINK O_SYMLINK
#else
#  define UV_FS_O_SYMLINK 0
#endif

#endif
