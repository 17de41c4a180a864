/* The machine: its name, processors, memory and load. */
#ifndef UV_SYSTEM_H
#define UV_SYSTEM_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Room for any host name and its NUL. */
#ifdef MAXHOSTNAMELEN
#  define UV_MAXHOSTNAMESIZE (MAXHOSTNAMELEN + 1)
#else
#  define UV_MAXHOSTNAMESIZE 256
#endif

/** The milliseconds that a CPU has spent in each state. */
struct uv_cpu_times_s {
  uint64_t user;
  uint64_t nice;
  uint64_t sys;
  uint64_t idle;
  uint64_t irq;
};

/** One logical CPU. `speed` is in MHz, or 0 if unknown. */
struct uv_cpu_info_s {
  const char *model;
  int speed;
  struct uv_cpu_times_s cpu_times;
};

/** The operating system, as in uname(2). */
struct uv_utsname_s {
  char sysname[256];
  char release[256];
  char version[256];
  char machine[256];
};

/** Describes the operating system.
 *  @return 0 or an error. */
UV_EXTERN int uv_os_uname(uv_utsname_t *buffer);

/** Copies out the host's name.
 *  @return 0, UV_ENOBUFS with the room needed in `*size`, or another error. */
UV_EXTERN int uv_os_gethostname(char *buffer, size_t *size);

/** How many threads can run at once, given affinity and quotas. At least 1. */
UV_EXTERN unsigned int uv_available_parallelism(void);

/** Lists the CPUs; release the list with uv_free_cpu_info().
 *  @return 0 or an error. */
UV_EXTERN int uv_cpu_info(uv_cpu_info_t **cpu_infos, int *count);

/** Releases a list from uv_cpu_info(). */
UV_EXTERN void uv_free_cpu_info(uv_cpu_info_t *cpu_infos, int count);

/** Gives the load over 1, 5 and 15 minutes; zeros on Windows. */
UV_EXTERN void uv_loadavg(double avg[3]);

/** Gives the seconds since the system started.
 *  @return 0 or an error. */
UV_EXTERN int uv_uptime(double *uptime);

/** The machine's memory in bytes, or 0 if unknown. */
UV_EXTERN uint64_t uv_get_total_memory(void);

/** The bytes of it that are available, or 0 if unknown. */
UV_EXTERN uint64_t uv_get_free_memory(void);

/** The limit on this process's memory in bytes: 0 if none is known, and possibly UINT64_MAX if
 *  one could be set but is not. */
UV_EXTERN uint64_t uv_get_constrained_memory(void);

/** The bytes left under that limit, counting caches that can be dropped, and at most
 *  uv_get_free_memory(). */
UV_EXTERN uint64_t uv_get_available_memory(void);

#ifdef __cplusplus
}
#endif

#endif
