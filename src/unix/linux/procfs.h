/* Reading the kernel's text files. The parsers are pure, and take terminated text of any content.
 * Formats are from proc(5) and cgroups(7). */
#ifndef XUV_PROCFS_H
#define XUV_PROCFS_H

#include "base/base.h"

/* Allocates `*text`, the whole file with a terminator. Returns 0 or UV_E*. */
int procfs_read(const char *path, char **text);

/* Reads a file of a line or two without allocating. UV_ENOBUFS if it does not fit. */
int procfs_read_short(const char *path, char *text, size_t size);

/* The start of the line after the one that `text` is in, or the end of the text. */
const char *procfs_next_line(const char *text);

/* Takes blanks and a decimal number off the front of `*text`. Fails if it needs over 64 bits. */
bool procfs_take_number(const char **text, uint64_t *number);

/* The bytes on the line "`name`: N kB" of /proc/meminfo. */
bool procfs_parse_memory(const char *text, const char *name, uint64_t *bytes);

/* The number on the line "`name` N" of a control group's memory.stat, or 0. */
uint64_t procfs_parse_counter(const char *text, const char *name);

/* Takes text up to and including the next line "cpuN ..." of /proc/stat. Times are in ticks. */
bool procfs_take_cpu_times(const char **text, uint64_t *number, struct uv_cpu_times_s *ticks);

struct cpu_description {
  char model[128]; /* Empty if unknown. */
  int megahertz;   /* 0 if unknown. */
};

/* Describes processor `number` from /proc/cpuinfo, and moves `*text` past its paragraph. If it has
 * none, `*text` stays. */
void procfs_take_cpu_description(const char **text, uint64_t number, struct cpu_description *cpu);

enum {
  CGROUP_PATH_SIZE = 4096
};

/* The control group that governs this process for one controller. */
struct cgroup {
  int version;                   /* 1 or 2 */
  char folder[CGROUP_PATH_SIZE]; /* Where its files are. */
  size_t top;                    /* The length of the start of `folder` that is the mount point. */
};

/* Finds the group from the texts of /proc/self/cgroup and /proc/self/mountinfo. */
bool cgroup_locate(const char *membership, const char *mounts, const char *controller,
                   struct cgroup *group);

/* The same, for this process. */
bool cgroup_find_own(const char *controller, struct cgroup *group);

/* Moves to the parent group, if one is visible. */
bool cgroup_ascend(struct cgroup *group);

/* A limit of either version. UINT64_MAX for "max", "-1" and the 1st version's "nearly 2^63". */
bool cgroup_take_limit(const char **text, uint64_t *limit);

/* The tightest limits of a group and its ancestors; UINT64_MAX where none is set. These read the
 * group's files, and use up `group`. */

struct memory_limit {
  uint64_t bytes;    /* 0 if no group has the controller. */
  uint64_t headroom; /* What is left or can be reclaimed, counting only limits below `ceiling`. */
};

struct memory_limit cgroup_memory_limit(struct cgroup *group, uint64_t ceiling);

/* In whole processors, rounded down. */
uint64_t cgroup_cpu_limit(struct cgroup *group);

#endif
