/* Child processes. */
#ifndef UV_PROCESS_H
#define UV_PROCESS_H

#include "handle.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The child has ended with `exit_status`, or by `term_signal` if that is not 0. The handle
 *  still has to be closed. */
typedef void (*uv_exit_cb)(uv_process_t *process, int64_t exit_status, int term_signal);

/** What one of a child's descriptors is. Directions are as the child sees them. */
typedef enum {
  UV_IGNORE = 0x00,         /**< Nothing; the null device for 0, 1 and 2. */
  UV_CREATE_PIPE = 0x01,    /**< A new pipe to `data.stream`, an unopened uv_pipe_t. */
  UV_INHERIT_FD = 0x02,     /**< A copy of `data.fd`. */
  UV_INHERIT_STREAM = 0x04, /**< A copy of the descriptor of `data.stream`. */
  UV_READABLE_PIPE = 0x10,  /**< The child reads the new pipe. */
  UV_WRITABLE_PIPE = 0x20,  /**< The child writes the new pipe. */
  UV_NONBLOCK_PIPE = 0x40,  /**< The child's end is non-blocking, or overlapped. */
  UV_OVERLAPPED_PIPE = 0x40 /**< An older name for UV_NONBLOCK_PIPE. */
} uv_stdio_flags;

/** One of a child's descriptors. */
typedef struct uv_stdio_container_s {
  uv_stdio_flags flags;
  union {
    uv_stream_t *stream;
    int fd;
  } data;
} uv_stdio_container_t;

/** Flags for uv_process_options_t. Those named for Windows are ignored elsewhere. */
enum uv_process_flags {
  /** Run as `uid`. UV_ENOTSUP on Windows. */
  UV_PROCESS_SETUID = 1,
  /** Run as `gid`. UV_ENOTSUP on Windows. */
  UV_PROCESS_SETGID = 2,
  /** Join the arguments without quoting them. */
  UV_PROCESS_WINDOWS_VERBATIM_ARGUMENTS = 4,
  /** Start a new session, which can outlive the parent. The handle still keeps the loop alive. */
  UV_PROCESS_DETACHED = 8,
  /** Show neither a console nor a window. */
  UV_PROCESS_WINDOWS_HIDE = 16,
  /** Show no console. */
  UV_PROCESS_WINDOWS_HIDE_CONSOLE = 32,
  /** Show no window. */
  UV_PROCESS_WINDOWS_HIDE_GUI = 64,
  /** When `file` has a directory, try it as given before adding .com or .exe. */
  UV_PROCESS_WINDOWS_FILE_PATH_EXACT_NAME = 128
};

/** What to start. Nothing here needs to outlast uv_spawn(). */
typedef struct uv_process_options_s {
  uv_exit_cb exit_cb;          /**< May be NULL. */
  const char *file;            /**< The program; a bare name is looked up in PATH. */
  char **args;                 /**< Its name and arguments, ending in NULL. */
  char **env;                  /**< "NAME=value" strings ending in NULL, or NULL to inherit. */
  const char *cwd;             /**< Its directory, or NULL to inherit. */
  unsigned int flags;          /**< A set of uv_process_flags. */
  int stdio_count;             /**< The length of `stdio`. */
  uv_stdio_container_t *stdio; /**< Its descriptors, from 0 up. */
  uv_uid_t uid;                /**< For UV_PROCESS_SETUID. */
  uv_gid_t gid;                /**< For UV_PROCESS_SETGID. */
  UV__PROCESS_OPTIONS_EXTRA
} uv_process_options_t;

/** A child process. Closing the handle does not end the child. */
struct uv_process_s {
  UV_HANDLE_FIELDS
  uv_exit_cb exit_cb;
  int pid; /**< Read-only: set by a successful uv_spawn(). */
  UV__PROCESS_TAIL
};

/** Prepares `handle` and starts the child. The handle must be closed even if this fails.
 *  @return 0, or why the program could not be started, such as UV_ENOENT or UV_EACCES. On
 *  Windows, UV_EINVAL if cmd.exe could misread an argument of a .bat or .cmd file. */
UV_EXTERN int uv_spawn(uv_loop_t *loop, uv_process_t *handle, const uv_process_options_t *options);

/** Like uv_kill(), for the handle's child. */
UV_EXTERN int uv_process_kill(uv_process_t *process, int signum);

/** Sends a signal; 0 only tests that the process exists. On Windows SIGTERM, SIGINT, SIGQUIT and
 *  SIGKILL all end it.
 *  @return 0, or an error such as UV_ESRCH. */
UV_EXTERN int uv_kill(int pid, int signum);

/** Reads the handle's `pid`. */
UV_EXTERN uv_pid_t uv_process_get_pid(const uv_process_t *process);

/** Keeps the descriptors that this process inherited from its own children, as far as they can
 *  be found. Call it early. */
UV_EXTERN void uv_disable_stdio_inheritance(void);

#ifdef __cplusplus
}
#endif

#endif
