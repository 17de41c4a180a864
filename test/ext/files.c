/* Advisory locks, and replacing a file. */
#include "events.h"
#include "job.h"
#include "probes.h"

#include <signal.h>
#include <xuv.h>

static uv_fs_t now, later;

#define FS(call, ...) (uv_fs_req_cleanup(&now), call(NULL, &now, __VA_ARGS__, NULL))

static void note_file(uv_fs_t *req) {
  note("%s", status_name(req->result));
  uv_fs_req_cleanup(req);
}

/* Locks */

static uv_file open_lock(void) {
  uv_file file = FS(uv_fs_open, "lock", UV_FS_O_RDWR | UV_FS_O_CREAT, 0600);
  EXPECT_GE(file, 0);
  return file;
}

static int try_lock(uv_file file, int kind) {
  return FS(xuv_fs_lock, file, kind | XUV_LOCK_NOWAIT);
}

TEST(only_shared_locks_go_together_and_none_hinders_a_write) {
  uv_file first = open_lock(), second = open_lock();
  uv_buf_t byte = uv_buf_init("x", 1);
  EXPECT_OK(try_lock(first, XUV_LOCK_SHARED));
  EXPECT_OK(try_lock(second, XUV_LOCK_SHARED));
  EXPECT_ERROR(try_lock(second, XUV_LOCK_EXCLUSIVE), UV_EAGAIN);
  EXPECT_OK(try_lock(first, XUV_LOCK_EXCLUSIVE)); /* the second has given its own up */
  EXPECT_OK(xuv_fs_lock(loop, &later, second, XUV_LOCK_SHARED | XUV_LOCK_NOWAIT, note_file));
  AWAIT_NOTES(loop, "EAGAIN");
  EXPECT_EQ(FS(uv_fs_write, second, &byte, 1, 0), 1);
  EXPECT_OK(FS(uv_fs_close, open_lock()));
  EXPECT_ERROR(try_lock(second, XUV_LOCK_SHARED), UV_EAGAIN);
  EXPECT_OK(FS(uv_fs_close, first));
  EXPECT_OK(FS(xuv_fs_lock, second, XUV_LOCK_EXCLUSIVE));
  EXPECT_OK(FS(uv_fs_close, second));
}

TEST(bad_locks_are_refused) {
  EXPECT_ERROR(xuv_fs_lock(loop, &later, 0, 0, note_file), UV_EINVAL);
  EXPECT_ERROR(try_lock(0, XUV_LOCK_SHARED | XUV_LOCK_EXCLUSIVE), UV_EINVAL);
  EXPECT_ERROR(xuv_fs_lock(NULL, &later, 0, XUV_LOCK_SHARED, note_file), UV_EINVAL);
  EXPECT_OK(xuv_fs_lock(loop, &later, -1, XUV_LOCK_SHARED, note_file));
  AWAIT_NOTES(loop, "EBADF");
}

TEST(waits_for_a_lock_leave_a_pool_of_one_free) {
  static uv_fs_t waits[4];
  uv_file holder = open_lock(), files[COUNT_OF(waits)];
  EXPECT_OK(xuv_pool_resize(xuv_default_pool(), 1));
  EXPECT_OK(try_lock(holder, XUV_LOCK_EXCLUSIVE));
  for (size_t i = 0; i < COUNT_OF(waits); i++)
    EXPECT_OK(xuv_fs_lock(loop, &waits[i], files[i] = open_lock(), XUV_LOCK_SHARED, note_file));
  EXPECT_OK(uv_fs_unlink(loop, &later, "missing", note_file));
  AWAIT_NOTES(loop, "ENOENT");
  EXPECT_OK(try_lock(holder, XUV_LOCK_RELEASE));
  AWAIT_NOTES(loop, "ok ok ok ok");
  EXPECT_ERROR(try_lock(holder, XUV_LOCK_EXCLUSIVE), UV_EAGAIN);
  for (size_t i = 0; i < COUNT_OF(waits); i++)
    EXPECT_OK(FS(uv_fs_close, files[i]));
  EXPECT_OK(FS(uv_fs_close, holder));
}

TEST(a_cancelled_lock_is_not_held_however_far_it_had_got) {
  uv_file other = open_lock(), file = open_lock();
  for (unsigned round = 0; round < 8; round++) {
    bool must_wait = round % 2;
    EXPECT_OK(try_lock(other, must_wait ? XUV_LOCK_EXCLUSIVE : XUV_LOCK_RELEASE));
    EXPECT_OK(xuv_fs_lock(loop, &later, file, XUV_LOCK_EXCLUSIVE, note_file));
    if (must_wait)
      run_for(loop, round - 1);
    else
      uv_sleep(round);
    EXPECT_OK(uv_cancel((uv_req_t *)&later));
    EXPECT_OK(uv_cancel((uv_req_t *)&later));
    EXPECT_NOTES("");
    AWAIT_NOTES(loop, "ECANCELED");
    EXPECT_ERROR(uv_cancel((uv_req_t *)&later), UV_EBUSY);
    EXPECT_OK(try_lock(other, XUV_LOCK_EXCLUSIVE));
  }
  EXPECT_OK(FS(uv_fs_close, other));
  EXPECT_OK(FS(uv_fs_close, file));
}

TEST(the_deadline_of_a_scope_ends_a_wait_for_a_lock) {
  static xuv_scope_t scope;
  uv_file holder = open_lock(), file = open_lock();
  EXPECT_OK(try_lock(holder, XUV_LOCK_EXCLUSIVE));
  EXPECT_OK(xuv_scope_init(loop, &scope, note_close));
  EXPECT_OK(xuv_fs_lock(loop, &later, file, XUV_LOCK_SHARED, note_file));
  EXPECT_OK(xuv_scope_add_req(&scope, (uv_req_t *)&later));
  EXPECT_OK(xuv_scope_set_timeout(&scope, 10));
  AWAIT_NOTES(loop, "ECANCELED close");
  EXPECT_OK(FS(uv_fs_close, holder));
  EXPECT_OK(FS(uv_fs_close, file));
}

CHILD(hold_lock) {
  EXPECT_OK(try_lock(open_lock(), XUV_LOCK_EXCLUSIVE));
  EXPECT(puts("held") >= 0 && fflush(stdout) == 0);
  return getchar();
}

TEST(a_lock_passes_on_when_its_holder_is_killed) {
  static struct job job;
  uv_file file = open_lock();
  job_prepare(&job, child_command("hold_lock", NULL));
  EXPECT_OK(job_start(&job));
  RUN_UNTIL(loop, job.length > 0);
  EXPECT_ERROR(try_lock(file, XUV_LOCK_SHARED), UV_EAGAIN);
  EXPECT_OK(xuv_fs_lock(loop, &later, file, XUV_LOCK_EXCLUSIVE, note_file));
  EXPECT_OK(uv_process_kill(&job.process, SIGKILL));
  AWAIT_NOTES(loop, "ok");
  job_finish(&job);
  EXPECT_OK(FS(uv_fs_close, file));
}

/* Replacing */

static int replace(const char *path, char *text) {
  uv_buf_t buffer = uv_buf_init(text, (unsigned)strlen(text));
  return FS(xuv_fs_replace, path, &buffer, 1, 0600);
}

static void expect_contents(const char *path, const char *expected) {
  char text[64] = "";
  FILE *file = fopen(path, "rb");
  EXPECT(file);
  EXPECT_EQ(fread(text, 1, sizeof text - 1, file), strlen(expected));
  EXPECT_OK(fclose(file));
  EXPECT_STR(text, expected);
}

static void expect_entries(const char *folder, int count) {
  EXPECT_EQ(FS(uv_fs_scandir, folder, 0), count);
  uv_fs_req_cleanup(&now);
}

static uv_stat_t status_of(const char *path) {
  EXPECT_OK(FS(uv_fs_stat, path));
  return now.statbuf;
}

TEST(a_file_is_made_replaced_and_emptied_with_nothing_left_beside_it) {
  char path[] = "folder/file";
  uv_buf_t parts[] = {uv_buf_init("new ", 4), uv_buf_init(NULL, 0), uv_buf_init("text", 4)};
  EXPECT_OK(FS(uv_fs_mkdir, "folder", 0700));
  EXPECT_OK(replace(path, "the old, longer text"));
  EXPECT_EQ(status_of(path).st_mode & 0777, on_windows() ? 0666 : 0600);
  EXPECT_OK(xuv_fs_replace(loop, &later, path, parts, COUNT_OF(parts), 0, note_file));
  memset(path, 0, sizeof path);
  memset(parts, 0, sizeof parts);
  AWAIT_NOTES(loop, "ok");
  expect_contents("folder/file", "new text");
  EXPECT_OK(FS(xuv_fs_replace, "folder/file", NULL, 0, 0));
  expect_contents("folder/file", "");
  expect_entries("folder", 1);
}

TEST(a_replaced_file_keeps_its_mode_and_owner) {
  EXPECT_OK(replace("file", "old"));
  if (as_root() && !on_windows())
    EXPECT_OK(FS(uv_fs_chown, "file", 1, 1));
  EXPECT_OK(FS(uv_fs_chmod, "file", on_windows() ? 0666 : 04557));
  uv_stat_t before = status_of("file");
  EXPECT_OK(replace("file", "new"));
  uv_stat_t after = status_of("file");
  EXPECT_EQ(after.st_mode, before.st_mode);
  EXPECT_EQ(after.st_uid, before.st_uid);
  EXPECT_EQ(after.st_gid, before.st_gid);
}

TEST(a_reader_of_the_old_file_keeps_the_old_contents) {
  char text[8];
  uv_buf_t buffer = uv_buf_init(text, sizeof text);
  SKIP_IF(under_wine(), "Wine cannot replace an open file");
  EXPECT_OK(replace("file", "old"));
  uv_file file = FS(uv_fs_open, "file", UV_FS_O_RDONLY, 0);
  EXPECT_OK(replace("file", "newer"));
  EXPECT_EQ(FS(uv_fs_read, file, &buffer, 1, 0), 3);
  EXPECT_MEM(text, "old", 3);
  EXPECT_OK(FS(uv_fs_close, file));
}

TEST(replacing_follows_a_link_and_keeps_it) {
  SKIP_IF(!can_make_symbolic_links(), under_wine() ? "Wine makes no symbolic links"
                                                   : "this account may not make symbolic links");
  EXPECT_OK(FS(uv_fs_symlink, "file", "link", 0));
  EXPECT_ERROR(replace("link", "text"), UV_ENOENT);
  EXPECT_OK(replace("file", "old"));
  EXPECT_OK(replace("link", "new"));
  expect_contents("file", "new");
  EXPECT_OK(FS(uv_fs_readlink, "link"));
  expect_entries(".", 2);
}

TEST(bad_replacements_change_nothing) {
  EXPECT_OK(FS(uv_fs_mkdir, "folder", 0700));
  EXPECT_ERROR(replace("folder", "text"), UV_EISDIR);
  EXPECT_ERROR(replace("missing/file", "text"), UV_ENOENT);
  EXPECT_ERROR(replace("missing/", "text"), UV_ENOENT);
  EXPECT_ERROR(replace("", "text"), UV_ENOENT);
  EXPECT_ERROR(replace(NULL, "text"), UV_EINVAL);
  EXPECT_ERROR(xuv_fs_replace(loop, &later, "file", NULL, 1, 0600, note_file), UV_EINVAL);
  expect_entries(".", 1);
}

static uv_sem_t go;

static void hold_worker(uv_work_t *work) {
  (void)work;
  uv_sem_wait(&go);
}

TEST(a_replacement_that_has_not_begun_can_be_cancelled) {
  static uv_work_t work;
  EXPECT_OK(uv_sem_init(&go, 0));
  EXPECT_OK(xuv_pool_resize(xuv_default_pool(), 1));
  EXPECT_OK(uv_queue_work(loop, &work, hold_worker, NULL));
  EXPECT_OK(xuv_fs_replace(loop, &later, "file", NULL, 0, 0600, note_file));
  EXPECT_OK(uv_cancel((uv_req_t *)&later));
  AWAIT_NOTES(loop, "ECANCELED");
  uv_sem_post(&go);
  close_all(loop);
  expect_entries(".", 0);
}
