/* The functions that answer with text in the user's buffer: folders, variables and names. */
#include "loop/loop.h"
#include "system/system.h"

int reply_copy(const char *text, char **copy) {
  *copy = memory_copy_string(text);
  return *copy != NULL ? 0 : UV_ENOMEM;
}

int uv_cwd(char *buffer, size_t *size) {
  return reply_is_possible(buffer, size) ? os_cwd(buffer, size) : UV_EINVAL;
}

int uv_os_tmpdir(char *buffer, size_t *size) {
  return reply_is_possible(buffer, size) ? os_temporary_folder(buffer, size) : UV_EINVAL;
}

int uv_os_homedir(char *buffer, size_t *size) {
  if (!reply_is_possible(buffer, size))
    return UV_EINVAL;
  int error = os_home_variable(buffer, size);
  if (error != HOME_UNSET)
    return error;

  uv_passwd_t user;
  error = uv_os_get_passwd(&user);
  if (error)
    return error;
  error = text_copy_out(user.homedir, strlen(user.homedir), buffer, size);
  uv_os_free_passwd(&user);
  return error;
}

int uv_exepath(char *buffer, size_t *size) {
  if (!reply_is_possible(buffer, size))
    return UV_EINVAL;
  char *path;
  int error = os_program_path(&path);
  if (error)
    return error;

  /* Alone among these it succeeds with a short buffer: callers grow one that comes back full. */
  size_t length = strlen(path);
  error = text_copy_out(path, length < *size ? length : *size - 1, buffer, size);
  memory_free(path);
  return error;
}

int uv_os_getenv(const char *name, char *buffer, size_t *size) {
  if (name == NULL || !reply_is_possible(buffer, size))
    return UV_EINVAL;
  return os_variable_get(name, buffer, size);
}

int uv_os_setenv(const char *name, const char *value) {
  return name != NULL && *name && value != NULL ? os_variable_set(name, value) : UV_EINVAL;
}

int uv_os_unsetenv(const char *name) {
  return name != NULL && *name ? os_variable_set(name, NULL) : UV_EINVAL;
}

int uv_os_gethostname(char *buffer, size_t *size) {
  if (!reply_is_possible(buffer, size))
    return UV_EINVAL;
  struct loop *host = simulated_loop(NULL);
  return host ? host->simulator->host_name(host, buffer, size) : os_host_name(buffer, size);
}

int uv_if_indextoname(unsigned int ifindex, char *buffer, size_t *size) {
  return reply_is_possible(buffer, size) ? os_interface_name(ifindex, buffer, size) : UV_EINVAL;
}

int uv_if_indextoiid(unsigned int ifindex, char *buffer, size_t *size) {
  return reply_is_possible(buffer, size) ? os_interface_zone(ifindex, buffer, size) : UV_EINVAL;
}
