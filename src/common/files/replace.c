/* Replacing a file: the new contents go to another in its folder, which then takes its name. */
#include <stdio.h>

#include "base/memory.h"
#include "files/operation.h"
#include "loop/loop.h"
#include "seam/resolver.h"

/* These have the same values on every system, but not the same names. */
enum {
  MODE_TYPE = 0170000,
  MODE_FOLDER = 0040000,
  MODE_REGULAR = 0100000,
  MODE_LINK = 0120000,
  MODE_SET_USER = 04000,
  MODE_SET_GROUP = 02000,
  MODE_PERMISSIONS = 07777,
  MODE_PRIVATE = 0600
};

#define NAME_ROOM sizeof ".xuv-0123456789abcdef.new"

struct contents {
  const uv_buf_t *buffers;
  unsigned count;
  int mode; /* if there is no file yet */
};

struct replace {
  struct file_operation operation;
  struct contents contents;
  uv_buf_t buffers[];
};

/* A short write gives no error code, so the rest is written to get one. */
static int write_all(uv_file file, const struct contents *contents) {
  ssize_t result =
      contents->count > 0 ? os_fs_write(file, contents->buffers, contents->count, -1) : 0;
  size_t done = (size_t)LARGER(result, 0);
  for (unsigned i = 0; result >= 0 && i < contents->count; i++) {
    uv_buf_t buffer = contents->buffers[i];
    while (done < buffer.len) {
      uv_buf_t rest =
          uv_buf_init(buffer.base + done, (unsigned)SMALLER(buffer.len - done, INT32_MAX));
      result = os_fs_write(file, &rest, 1, -1);
      if (result <= 0)
        return result < 0 ? (int)result : UV_EIO;
      done += (size_t)result;
    }
    done -= buffer.len;
  }
  return (int)SMALLER(result, 0);
}

/* Gives 1 if it is changed, 0 if this process may not, or an error. */
static int try_chown(uv_file file, uv_uid_t user, uv_gid_t group) {
  int error = os_fs_fchown(file, user, group);
  return error == 0 || error == UV_EPERM || error == UV_EINVAL ? error == 0 : error;
}

/* Comes after the writes, which clear the set-id bits. Those must not pass to another owner. */
static int copy_ownership(uv_file file, const uv_stat_t *old) {
  uv_stat_t made;
  int error = os_fs_fstat(file, &made);
  if (error)
    return error;
  int has_group =
      made.st_gid == old->st_gid ? 1 : try_chown(file, (uv_uid_t)-1, (uv_gid_t)old->st_gid);
  int has_user =
      made.st_uid == old->st_uid ? 1 : try_chown(file, (uv_uid_t)old->st_uid, (uv_gid_t)-1);
  if (has_group < 0 || has_user < 0)
    return SMALLER(has_group, has_user);
  int mode = (int)(old->st_mode & MODE_PERMISSIONS) & ~(has_user ? 0 : MODE_SET_USER) &
             ~(has_group ? 0 : MODE_SET_GROUP);
  return mode == (int)(made.st_mode & MODE_PERMISSIONS) ? 0 : os_fs_fchmod(file, mode);
}

static int write_and_rename(const struct replacement *names, const struct contents *contents,
                            const uv_stat_t *old) {
  uv_file file = os_fs_open(names->fresh, UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL,
                            old ? MODE_PRIVATE : contents->mode);
  if (file < 0)
    return file;
  int result = write_all(file, contents);
  if (!result && old)
    result = copy_ownership(file, old);
  if (!result)
    result = os_fs_fsync(file);
  int closed = os_fs_close(file);
  if (!result)
    result = closed ? closed : os_fs_put_in_place(names);
  if (result < 0)
    (void)os_fs_unlink(names->fresh);
  return result;
}

/* `old` is NULL if there is no file. The new names do not grow with its own, which may be long. */
static int replace_regular(const char *path, const struct contents *contents,
                           const uv_stat_t *old) {
  size_t length = os_fs_folder_length(path), room = length + NAME_ROOM;
  unsigned tag[2];
  int error = path[length] ? os_random(tag, sizeof tag) : UV_ENOENT;
  if (error)
    return error;
  char *folder = memory_resize(NULL, 3, room);
  if (!folder)
    return UV_ENOMEM;
  char *fresh = folder + room, *spare = fresh + room;
  for (char *name = folder; name <= spare; name += room)
    memcpy(name, path, length);
  memcpy(folder + length, ".", sizeof ".");
  (void)snprintf(fresh + length, NAME_ROOM, ".xuv-%08x%08x.new", tag[0], tag[1]);
  (void)snprintf(spare + length, NAME_ROOM, ".xuv-%08x%08x.old", tag[0], tag[1]);
  struct replacement names = {folder, path, fresh, old ? spare : NULL};
  int result = write_and_rename(&names, contents, old);
  memory_free(folder);
  return result;
}

static int replace_existing(const char *path, const struct contents *contents,
                            const uv_stat_t *old) {
  if ((old->st_mode & MODE_TYPE) == MODE_REGULAR)
    return replace_regular(path, contents, old);
  return (old->st_mode & MODE_TYPE) == MODE_FOLDER ? UV_EISDIR : UV_EINVAL;
}

static int replace_path(const uv_fs_t *req, const struct contents *contents) {
  const char *path = req->path;
  uv_stat_t old;
  char *target;
  struct loop *host = simulated_loop(req->loop);
  int result = host ? host->simulator->prepare_replace(host, path) : 0;
  if (!result)
    result = os_fs_stat(path, LINKS_KEEP, &old);
  if (result)
    return result == UV_ENOENT ? replace_regular(path, contents, NULL) : result;
  if ((old.st_mode & MODE_TYPE) != MODE_LINK)
    return replace_existing(path, contents, &old);
  /* Unlike realpath(), this obeys the kernel's rules on whose links may be followed. */
  result = os_fs_stat(path, LINKS_FOLLOW, &old);
  if (!result)
    result = os_fs_realpath(path, &target);
  if (result)
    return result;
  result = replace_existing(target, contents, &old);
  memory_free(target);
  return result;
}

static void run(struct fs_task *task) {
  struct replace *self = (struct replace *)task;
  file_operation_set_result(&self->operation, replace_path(self->operation.req, &self->contents));
}

static void finish(struct fs_task *task) {
  file_operation_finish((struct file_operation *)task);
}

static int cancel(uv_fs_t *req) {
  struct replace *self = fs_call_of(req)->custom.state;
  return uv_cancel((uv_req_t *)&self->operation.task.request);
}

int xuv_fs_replace(uv_loop_t *loop, uv_fs_t *req, const char *path, const uv_buf_t bufs[],
                   unsigned int nbufs, int mode, uv_fs_cb cb) {
  bool is_valid = (bufs || nbufs == 0) && nbufs <= INT32_MAX / sizeof *bufs;
  int error = fs_prepare_path(loop, req, UV_FS_CUSTOM, is_valid ? path : NULL, cb);
  if (error || !is_valid)
    return error;
  if (!cb)
    return file_operation_return(req, replace_path(req, &(struct contents){bufs, nbufs, mode}));

  struct replace *self = memory_allocate_zeroed(1, sizeof *self + nbufs * sizeof *bufs);
  if (!self) {
    uv_fs_req_cleanup(req);
    return UV_ENOMEM;
  }
  for (unsigned i = 0; i < nbufs; i++)
    self->buffers[i] = bufs[i];
  self->contents = (struct contents){self->buffers, nbufs, mode};
  self->operation.task.run = run;
  self->operation.task.finish = finish;
  return file_operation_start(&self->operation, req, cancel);
}
