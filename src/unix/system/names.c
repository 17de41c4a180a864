/* Folders, variables and the machine's names. */
#include "system/system_unix.h"
#include "unix.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/utsname.h>

#ifdef __APPLE__ /* where a shared library cannot name the variable */
#  include <crt_externs.h>
#  define environ (*_NSGetEnviron())
#else
/* NOLINTNEXTLINE(readability-redundant-declaration): only some systems' headers declare it. */
extern char **environ;
#endif

char **environment_entries(void) {
  return environ;
}

/* Finds the size of the buffer that the working directory needs. */
static int measure_cwd(size_t *size) {
  for (size_t capacity = 1024;; capacity *= 2) {
    char *path = memory_allocate(capacity);
    if (path == NULL)
      return UV_ENOMEM;
    int error = getcwd(path, capacity) != NULL ? 0 : -errno;
    if (!error)
      *size = strlen(path) + 1;
    memory_free(path);
    if (error != UV_ERANGE)
      return error;
  }
}

int os_cwd(char *buffer, size_t *size) {
  if (getcwd(buffer, *size) != NULL) {
    *size = strlen(buffer);
    return 0;
  }
  int error = errno == ERANGE ? measure_cwd(size) : -errno;
  return error ? error : UV_ENOBUFS;
}

int uv_chdir(const char *dir) {
  if (dir == NULL)
    return UV_EFAULT;
  RETURN_UNINTERRUPTED(chdir(dir));
}

int link_target_copy(const char *link, char **target) {
  char path[PATH_MAX];
  ssize_t length;
  SET_UNINTERRUPTED(length, readlink(link, path, sizeof path));
  if (length < 0)
    return (int)length;
  if (length == sizeof path)
    return UV_ENAMETOOLONG;
  path[length] = '\0';
  return reply_copy(path, target);
}

int os_temporary_folder(char *buffer, size_t *size) {
  static const char *const variables[] = {"TMPDIR", "TMP", "TEMP", "TEMPDIR", NULL};
  const char *folder = NULL;
  for (const char *const *name = variables; *name != NULL && folder == NULL; name++)
    folder = getenv(*name);
  if (folder == NULL)
    folder = "/tmp";

  size_t length = strlen(folder);
  if (length > 1 && folder[length - 1] == '/')
    length--;
  return text_copy_out(folder, length, buffer, size);
}

int os_home_variable(char *buffer, size_t *size) {
  int error = os_variable_get("HOME", buffer, size);
  return error == UV_ENOENT ? HOME_UNSET : error;
}

int os_variable_get(const char *name, char *buffer, size_t *size) {
  const char *value = getenv(name);
  return value != NULL ? text_copy_out(value, strlen(value), buffer, size) : UV_ENOENT;
}

int os_variable_set(const char *name, const char *value) {
  return status_of(value != NULL ? setenv(name, value, 1) : unsetenv(name));
}

int os_list_variables(struct inventory *variables) {
  int error = 0;
  for (char **entry = environment_entries(); entry != NULL && *entry != NULL && !error; entry++)
    error = inventory_add_variable(variables, *entry, 0);
  return error;
}

int os_host_name(char *buffer, size_t *size) {
  /* POSIX allows 255 bytes, and no terminator on a name that was cut. */
  char name[258] = "";
  if (gethostname(name, sizeof name - 1) != 0)
    return -errno;
  return text_copy_out(name, strlen(name), buffer, size);
}

int os_identity(uv_utsname_t *identity) {
  struct utsname names;
  if (uname(&names) < 0)
    return -errno;

  const char *from[] = {names.sysname, names.release, names.version, names.machine};
  char *to[] = {identity->sysname, identity->release, identity->version, identity->machine};
  for (size_t i = 0; i < COUNT_OF(from); i++) {
    size_t size = sizeof identity->sysname;
    if (text_copy_out(from[i], strlen(from[i]), to[i], &size) != 0)
      return UV_E2BIG;
  }
  return 0;
}
