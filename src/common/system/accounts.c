/* Users and groups. */
#include "seam/system.h"

#include "base/abi.h"
#include "base/memory.h"

int uv_os_get_passwd(uv_passwd_t *pwd) {
  if (pwd == NULL)
    return UV_EINVAL;
  *pwd = (uv_passwd_t){0};
  int error = os_current_user(pwd);
  if (error)
    uv_os_free_passwd(pwd);
  return error;
}

void uv_os_free_passwd(uv_passwd_t *pwd) {
  if (pwd == NULL)
    return;
  memory_free(pwd->username);
  memory_free(pwd->shell);
  memory_free(pwd->homedir);
  pwd->username = pwd->shell = pwd->homedir = NULL;
  ABI_USER_FREE(pwd);
}

void uv_os_free_group(uv_group_t *grp) {
  if (grp == NULL)
    return;
  for (char **member = grp->members; member != NULL && *member != NULL; member++)
    memory_free(*member);
  memory_free((void *)grp->members);
  memory_free(grp->groupname);
  grp->members = NULL;
  grp->groupname = NULL;
}
