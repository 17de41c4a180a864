/* The user and group databases. */
#include "seam/system.h"

#include "base/abi.h"
#include "base/memory.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

/* Looks `id` up, with `scratch` for the entry's strings, and copies the entry to `result`. */
typedef int lookup_function(uv_uid_t id, char *scratch, size_t size, void *result);

/* No system bounds the size of an entry, so the scratch space grows until it fits. */
static int look_up(lookup_function *lookup, uv_uid_t id, void *result) {
  size_t size = 2048;
  for (;;) {
    char *scratch = memory_allocate(size);
    if (scratch == NULL)
      return UV_ENOMEM;
    int error = lookup(id, scratch, size, result);
    memory_free(scratch);
    if (error == UV_ERANGE && size <= SIZE_MAX / 2)
      size *= 2;
    else if (error != UV_EINTR)
      return error;
  }
}

/* Some directory services leave out an empty field. */
static char *copy_field(const char *text) {
  return memory_copy_string(text != NULL ? text : "");
}

static int find_user(uv_uid_t id, char *scratch, size_t size, void *result) {
  struct passwd entry, *found = NULL;
  int failure = getpwuid_r(id, &entry, scratch, size, &found);
  if (found == NULL)
    return failure ? -failure : UV_ENOENT;

  uv_passwd_t *user = result;
  user->uid = entry.pw_uid;
  user->gid = entry.pw_gid;
  user->username = copy_field(entry.pw_name);
  user->shell = copy_field(entry.pw_shell);
  user->homedir = copy_field(entry.pw_dir);
  bool is_whole = user->username != NULL && user->shell != NULL && user->homedir != NULL;
  return is_whole && ABI_USER_FILL(user, &entry) ? 0 : UV_ENOMEM;
}

static int find_group(uv_uid_t id, char *scratch, size_t size, void *result) {
  struct group entry, *found = NULL;
  int failure = getgrgid_r(id, &entry, scratch, size, &found);
  if (found == NULL)
    return failure ? -failure : UV_ENOENT;

  size_t count = 0;
  while (entry.gr_mem != NULL && entry.gr_mem[count] != NULL)
    count++;

  uv_group_t *group = result;
  group->gid = entry.gr_gid;
  group->groupname = copy_field(entry.gr_name);
  group->members = (char **)memory_allocate_zeroed(count + 1, sizeof(char *));
  if (group->groupname == NULL || group->members == NULL)
    return UV_ENOMEM;
  for (size_t i = 0; i < count; i++) {
    group->members[i] = copy_field(entry.gr_mem[i]);
    if (group->members[i] == NULL)
      return UV_ENOMEM;
  }
  return 0;
}

int os_current_user(uv_passwd_t *user) {
  return look_up(find_user, geteuid(), user);
}

int uv_os_get_passwd2(uv_passwd_t *pwd, uv_uid_t uid) {
  if (pwd == NULL)
    return UV_EINVAL;
  *pwd = (uv_passwd_t){0};
  int error = look_up(find_user, uid, pwd);
  if (error)
    uv_os_free_passwd(pwd);
  return error;
}

int uv_os_get_group(uv_group_t *grp, uv_uid_t gid) {
  if (grp == NULL)
    return UV_EINVAL;
  *grp = (uv_group_t){0};
  int error = look_up(find_group, gid, grp);
  if (error)
    uv_os_free_group(grp);
  return error;
}
