/* The running process: its environment, directories, user, title, priority and resource use. */
#ifndef UV_OS_H
#define UV_OS_H

#include "clock.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Priorities for uv_os_setpriority(). Windows rounds any other value to one of these. */
#define UV_PRIORITY_LOW 19
#define UV_PRIORITY_BELOW_NORMAL 10
#define UV_PRIORITY_NORMAL 0
#define UV_PRIORITY_ABOVE_NORMAL (-7)
#define UV_PRIORITY_HIGH (-14)
#define UV_PRIORITY_HIGHEST (-20)

/** An environment variable. */
struct uv_env_item_s {
  char *name;
  char *value;
};

/** A user's account. On Windows `uid` and `gid` are -1 and `shell` is NULL. */
struct uv_passwd_s {
  char *username;
  unsigned long uid;
  unsigned long gid;
  char *shell;
  char *homedir;
  UV__PASSWD_EXTRA
};

/** A group. `members` ends in NULL. */
struct uv_group_s {
  char *groupname;
  unsigned long gid;
  char **members;
};

/** Resource use, as in getrusage(2), with `ru_maxrss` in KiB. What the system does not count is
 *  0. */
typedef struct {
  uv_timeval_t ru_utime;
  uv_timeval_t ru_stime;
  uint64_t ru_maxrss;
  uint64_t ru_ixrss;
  uint64_t ru_idrss;
  uint64_t ru_isrss;
  uint64_t ru_minflt;
  uint64_t ru_majflt;
  uint64_t ru_nswap;
  uint64_t ru_inblock;
  uint64_t ru_oublock;
  uint64_t ru_msgsnd;
  uint64_t ru_msgrcv;
  uint64_t ru_nsignals;
  uint64_t ru_nvcsw;
  uint64_t ru_nivcsw;
} uv_rusage_t;

/** Copies out a variable's value. Not thread-safe.
 *  @return 0, UV_ENOENT if it is not set, or UV_ENOBUFS with the room needed in `*size`. */
UV_EXTERN int uv_os_getenv(const char *name, char *buffer, size_t *size);

/** Sets a variable. Not thread-safe.
 *  @return 0 or an error. */
UV_EXTERN int uv_os_setenv(const char *name, const char *value);

/** Removes a variable if it is set. Not thread-safe.
 *  @return 0 or an error. */
UV_EXTERN int uv_os_unsetenv(const char *name);

/** Lists the environment; release the list with uv_os_free_environ(). Not thread-safe.
 *  @return 0 or an error. */
UV_EXTERN int uv_os_environ(uv_env_item_t **envitems, int *count);

/** Releases a list from uv_os_environ(). */
UV_EXTERN void uv_os_free_environ(uv_env_item_t *envitems, int count);

/** Copies out the working directory.
 *  @return 0, UV_ENOBUFS with the room needed in `*size`, or another error. */
UV_EXTERN int uv_cwd(char *buffer, size_t *size);

/** Changes the working directory.
 *  @return 0 or an error. */
UV_EXTERN int uv_chdir(const char *dir);

/** Like uv_cwd(), for the home directory: HOME (USERPROFILE on Windows), or else the account's. */
UV_EXTERN int uv_os_homedir(char *buffer, size_t *size);

/** Like uv_cwd(), for temporary files: on Unix TMPDIR, TMP, TEMP, TEMPDIR, or else /tmp. */
UV_EXTERN int uv_os_tmpdir(char *buffer, size_t *size);

/** Writes the executable's path, cut to `*size` bytes with the NUL, and sets `*size` to its
 *  length.
 *  @return 0 or an error. */
UV_EXTERN int uv_exepath(char *buffer, size_t *size);

/** Describes the effective user; release it with uv_os_free_passwd().
 *  @return 0 or an error. */
UV_EXTERN int uv_os_get_passwd(uv_passwd_t *pwd);

/** Like uv_os_get_passwd(), for any user. UV_ENOENT if there is none; UV_ENOTSUP on Windows. */
UV_EXTERN int uv_os_get_passwd2(uv_passwd_t *pwd, uv_uid_t uid);

/** Releases the strings of a uv_passwd_t. */
UV_EXTERN void uv_os_free_passwd(uv_passwd_t *pwd);

/** Describes a group; release it with uv_os_free_group().
 *  @return 0, UV_ENOENT if there is none, UV_ENOTSUP on Windows, or another error. */
UV_EXTERN int uv_os_get_group(uv_group_t *grp, uv_uid_t gid);

/** Releases the strings of a uv_group_t. */
UV_EXTERN void uv_os_free_group(uv_group_t *grp);

/** This process's id. */
UV_EXTERN uv_pid_t uv_os_getpid(void);

/** Its parent's id. */
UV_EXTERN uv_pid_t uv_os_getppid(void);

/** Gives a process's priority, from -20 (highest) to 19.
 *  @return 0, or an error such as UV_ESRCH. */
UV_EXTERN int uv_os_getpriority(uv_pid_t pid, int *priority);

/** Sets a process's priority.
 *  @return 0, UV_EINVAL outside -20 to 19, or the system's error. */
UV_EXTERN int uv_os_setpriority(uv_pid_t pid, int priority);

/** Takes over main()'s arguments as room for the process title. Call it once, at the start.
 *  @return The arguments to use from then on, which the library owns. */
UV_EXTERN char **uv_setup_args(int argc, char **argv);

/** Writes the title.
 *  @return 0, UV_EINVAL with no buffer, or UV_ENOBUFS if it does not fit or uv_setup_args() was
 *  needed. */
UV_EXTERN int uv_get_process_title(char *buffer, size_t size);

/** Sets the title that ps shows, or on Windows the console's. It may outgrow the command line, as
 *  far as the memory of the environment lasts, and up to 4,095 bytes.
 *  @return 0, or UV_ENOBUFS, with no change, if it does not fit or uv_setup_args() was needed. */
UV_EXTERN int uv_set_process_title(const char *title);

/** Gives the bytes of this process that are in memory.
 *  @return 0 or an error. */
UV_EXTERN int uv_resident_set_memory(size_t *rss);

/** Gives the resources that this process has used.
 *  @return 0 or an error. */
UV_EXTERN int uv_getrusage(uv_rusage_t *rusage);

/** Like uv_getrusage(), for the calling thread. UV_ENOTSUP where the system does not count it. */
UV_EXTERN int uv_getrusage_thread(uv_rusage_t *rusage);

#ifdef __cplusplus
}
#endif

#endif
