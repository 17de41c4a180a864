/* What an OS supplies for the public functions of src/common/system/.
 * Arguments have been checked. Unless it says otherwise, each returns 0 or UV_E*. */
#ifndef XUV_SEAM_SYSTEM_H
#define XUV_SEAM_SYSTEM_H

#include "base/base.h"

/* Text. Each fills a buffer of `*size` bytes, which is at least 1, by the rule of text_copy_out. */

int os_cwd(char *buffer, size_t *size);
int os_temporary_folder(char *buffer, size_t *size);
int os_host_name(char *buffer, size_t *size);
int os_interface_name(unsigned index, char *buffer, size_t *size);

/* What follows the % in an address scoped to that interface. */
int os_interface_zone(unsigned index, char *buffer, size_t *size);

enum {
  HOME_UNSET = 1
};

/* The value of the variable that names the home folder, or HOME_UNSET. */
int os_home_variable(char *buffer, size_t *size);

/* Allocates the absolute path of the program's file. */
int os_program_path(char **path);

/* The environment */

/* Fills the buffer as above. UV_ENOENT if the variable is unset. */
int os_variable_get(const char *name, char *buffer, size_t *size);

/* `name` is not empty. A NULL `value` removes the variable, which need not exist. */
int os_variable_set(const char *name, const char *value);

/* Lists. Each adds its items with the matching function of system/system.h. After a failure the
 * caller discards those already added. */

struct inventory;

int os_list_variables(struct inventory *variables);
int os_list_cpus(struct inventory *cpus);

/* The IPv4 and IPv6 addresses of the interfaces that are up. */
int os_list_addresses(struct inventory *addresses);

/* Accounts. Each string is allocated alone, as is a group's NULL-terminated array of members. The
 * OS supplies uv_os_get_passwd2() and uv_os_get_group() whole, as not every OS numbers its
 * accounts. */

/* The result arrives zeroed. After a failure the caller frees what has been stored. */
int os_current_user(uv_passwd_t *user);

/* The process. Results arrive zeroed. A `pid` of 0 is this process. */

enum usage_scope {
  USAGE_OF_PROCESS,
  USAGE_OF_THREAD
};

int os_usage(enum usage_scope scope, uv_rusage_t *usage);
int os_resident_memory(size_t *bytes);
int os_priority_get(uv_pid_t pid, int *priority);
int os_priority_set(uv_pid_t pid, int priority);

/* The title. Calls are serialised. */

/* Hands over the memory of the program's arguments, of which there is at least one. */
void os_title_setup(int argc, char **argv);

/* Allocates the title that the process has before any is set. UV_ENOBUFS if it needs the setup. */
int os_title_initial(char **title);

/* UV_ENOBUFS, and no change, if the title does not fit or the setup is missing. */
int os_title_set(const char *title);

/* The machine */

int os_uptime(double *seconds);
int os_identity(uv_utsname_t *identity);

/* The bytes left under the limits on this process, or UINT64_MAX if it has none. */
uint64_t os_memory_headroom(void);

/* How many processors the process may keep busy at once; 0 or less if that is unknown. */
long os_usable_cpus(void);

#endif
