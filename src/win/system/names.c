/* Folders, variables and names. */
#include "win.h"

#include "seam/os.h"
#include "system/system.h"

#include <lmcons.h>
#include <stdlib.h>
#include <userenv.h>
#include <wchar.h>

/* Returns the length that it stored, or the size that it needs, or 0 and perhaps an error. */
typedef DWORD wide_source(const void *subject, WCHAR *buffer, DWORD size);

/* Allocates `*wide`. The answer may grow between one call and the next. */
static int fetch(wide_source *source, const void *subject, WCHAR **wide) {
  for (DWORD size = MAX_PATH;;) {
    *wide = memory_allocate_zeroed(size, sizeof(WCHAR));
    if (*wide == NULL)
      return UV_ENOMEM;
    SetLastError(ERROR_SUCCESS);
    DWORD length = source(subject, *wide, size);
    int error = length == 0 && GetLastError() != ERROR_SUCCESS ? win_last_error() : 0;
    if (!error && length < size)
      return 0;
    memory_free(*wide);
    *wide = NULL;
    if (error)
      return error;
    size = LARGER(length + 1, size * 2);
  }
}

static DWORD current_folder(const void *subject, WCHAR *buffer, DWORD size) {
  (void)subject;
  return GetCurrentDirectoryW(size, buffer);
}

static DWORD temporary_folder(const void *subject, WCHAR *buffer, DWORD size) {
  (void)subject;
  return GetTempPathW(size, buffer);
}

static DWORD program_file(const void *subject, WCHAR *buffer, DWORD size) {
  (void)subject;
  return GetModuleFileNameW(NULL, buffer, size);
}

static DWORD variable_value(const void *name, WCHAR *buffer, DWORD size) {
  return GetEnvironmentVariableW(name, buffer, size);
}

static DWORD profile_folder(const void *token, WCHAR *buffer, DWORD size) {
  if (GetUserProfileDirectoryW((HANDLE)token, buffer, &size))
    return (DWORD)wcslen(buffer);
  return GetLastError() == ERROR_INSUFFICIENT_BUFFER ? size : 0;
}

/* Allocates `*text`. */
static int fetch_text(wide_source *source, const void *subject, char **text) {
  WCHAR *wide;
  int error = fetch(source, subject, &wide);
  if (!error)
    error = wide_to_text(wide, -1, text);
  memory_free(wide);
  return error;
}

/* Folders */

/* Only a drive's root, such as C:\, keeps its last backslash. */
static int reply_folder(wide_source *source, char *buffer, size_t *size) {
  WCHAR *path;
  int error = fetch(source, NULL, &path);
  if (error)
    return error;
  ssize_t length = (ssize_t)wcslen(path);
  if (length > 1 && path[length - 1] == L'\\' && path[length - 2] != L':')
    length--;
  error = wide_reply(path, length, buffer, size);
  memory_free(path);
  return error;
}

int os_cwd(char *buffer, size_t *size) {
  return reply_folder(current_folder, buffer, size);
}

int os_temporary_folder(char *buffer, size_t *size) {
  return reply_folder(temporary_folder, buffer, size);
}

/* A path such as "C:name" is relative to the folder in the hidden variable "=C:". */
static void remember_folder_of_drive(void) {
  WCHAR *path;
  if (fetch(current_folder, NULL, &path) == 0 && path[0] != L'\0' && path[1] == L':') {
    WCHAR name[] = {L'=', (WCHAR)towupper(path[0]), L':', L'\0'};
    SetEnvironmentVariableW(name, path);
  }
  memory_free(path);
}

int uv_chdir(const char *dir) {
  if (dir == NULL)
    return UV_EINVAL;
  runtime_prepare();
  WCHAR *path;
  int error = wide_from_text(dir, &path);
  if (!error && !SetCurrentDirectoryW(path))
    error = win_last_error();
  memory_free(path);
  if (!error)
    remember_folder_of_drive();
  return error;
}

int os_program_path(char **path) {
  return fetch_text(program_file, NULL, path);
}

/* Variables */

/* uvloop does not run here. */
bool os_hosts_python(void) {
  return false;
}

const char *os_setting(const char *name) {
  /* The C library keeps the text for us, but its copy of the environment misses uv_os_setenv. */
  char value[4 * MAX_PATH];
  size_t size = sizeof value;
  int error = os_variable_get(name, value, &size);
  if (error == UV_ENOENT)
    return NULL;
  const char *kept = getenv(name);
  if (!error && (kept == NULL || strcmp(kept, value) != 0))
    _putenv_s(name, value);
  return getenv(name);
}

int os_home_variable(char *buffer, size_t *size) {
  int error = os_variable_get("USERPROFILE", buffer, size);
  if (error == UV_ENOENT)
    return HOME_UNSET;
  return !error && *size == 0 ? UV_ENOENT : error;
}

int os_variable_get(const char *name, char *buffer, size_t *size) {
  WCHAR *wide_name, *value = NULL;
  int error = wide_from_text(name, &wide_name);
  if (!error)
    error = fetch(variable_value, wide_name, &value);
  if (!error)
    error = wide_reply(value, -1, buffer, size);
  memory_free(wide_name);
  memory_free(value);
  return error;
}

int os_variable_set(const char *name, const char *value) {
  WCHAR *wide_name, *wide_value = NULL;
  int error = wide_from_text(name, &wide_name);
  if (!error && value != NULL)
    error = wide_from_text(value, &wide_value);
  if (!error && !SetEnvironmentVariableW(wide_name, wide_value))
    error = win_last_error();
  memory_free(wide_name);
  memory_free(wide_value);
  return error == UV_ENOENT && value == NULL ? 0 : error;
}

int os_list_variables(struct inventory *variables) {
  WCHAR *block = GetEnvironmentStringsW();
  if (block == NULL)
    return UV_ENOMEM;
  int error = 0;
  for (const WCHAR *entry = block; *entry != L'\0' && !error; entry += wcslen(entry) + 1) {
    char *text;
    error = wide_to_text(entry, -1, &text);
    if (!error)
      error = inventory_add_variable(variables, text, 1); /* "=C:" is a name */
    memory_free(text);
  }
  FreeEnvironmentStringsW(block);
  return error;
}

/* The machine and its user */

int os_host_name(char *buffer, size_t *size) {
  WCHAR name[UV_MAXHOSTNAMESIZE];
  DWORD length = COUNT_OF(name);
  if (!GetComputerNameExW(ComputerNameDnsHostname, name, &length))
    return win_last_error();
  return wide_reply(name, -1, buffer, size);
}

int os_current_user(uv_passwd_t *user) {
  WCHAR name[UNLEN + 1];
  DWORD size = COUNT_OF(name);
  HANDLE token;
  if (!GetUserNameW(name, &size) || !OpenProcessToken(GetCurrentProcess(), TOKEN_READ, &token))
    return win_last_error();
  int error = fetch_text(profile_folder, token, &user->homedir);
  CloseHandle(token);

  user->uid = user->gid = (unsigned long)-1;
  return error ? error : wide_to_text(name, -1, &user->username);
}

/* Accounts have no numbers here. */

int uv_os_get_passwd2(uv_passwd_t *pwd, uv_uid_t uid) {
  (void)uid;
  if (pwd)
    *pwd = (uv_passwd_t){0};
  return UV_ENOTSUP;
}

int uv_os_get_group(uv_group_t *grp, uv_uid_t gid) {
  (void)gid;
  if (grp)
    *grp = (uv_group_t){0};
  return UV_ENOTSUP;
}
