/* Users and groups. */
#include "seam/system.h"

#include "base/memory.h"

static int keep_user_unless(int error, uv_passwd_t *user) {
  if (error)
    uv_os_free_passwd(user);
  return error;
}

int uv_os_get_passwd(uv_passwd_t *pwd) {
  if (pwd == NULL)
    return UV_EINVAL;
  *pwd = (uv_passwd_t){0};
  return keep_user_unless(os_current_user(pwd), pwd);
}

int uv_os_get_passwd2(uv_passwd_t *pwd, uv_uid_t uid) {
  if (pwd == NULL)
    return UV_EINVAL;
  *pwd = (uv_passwd_t){0};
  return keep_user_unless(os_user(uid, pwd), pwd);
}

void uv_os_free_passwd(uv_passwd_t *pwd) {
  if (pwd == NULL)
    return;
  memory_free(pwd->username);
  memory_free(pwd->shell);
  memory_free(pwd->homedir);
  pwd->username = pwd->shell = pwd->homedir = NULL;
}

int uv_os_get_group(uv_group_t *grp, uv_uid_t gid) {
  if (grp == NULL)
    return UV_EINVAL;
  *grp = (uv_group_t){0};
  int error = os_group(gid, grp);
  if (error)
    uv_os_free_group(grp);
  return error;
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
