/* A watch that records its events. */
#include "watching.h"
#include "systems.h"

static void record(uv_fs_event_t *handle, const char *name, int events, int status) {
  struct watch *watch = handle->data;
  watch->calls++;
  watch->losses += !name && !status;
  watch->events |= events;
  if (status)
    watch->error = status;
  size_t used = strlen(watch->names);
  if (!name || used + strlen(name) + 2 > sizeof watch->names)
    return;
  (void)snprintf(watch->names + used, sizeof watch->names - used, "%s|", name);
  for (char *slash = watch->names + used; on_windows() && (slash = strchr(slash, '\\'));)
    *slash = '/';
}

int watch_start(struct watch *watch, const char *path, unsigned flags) {
  watch_forget(watch);
  EXPECT_OK(uv_fs_event_init(test_loop(), &watch->handle));
  watch->handle.data = watch;
  return uv_fs_event_start(&watch->handle, record, path, flags);
}

bool watch_saw(const struct watch *watch, const char *name) {
  char wanted[sizeof watch->names];
  (void)snprintf(wanted, sizeof wanted, "|%s|", name);
  return strstr(watch->names, wanted);
}

void watch_await(struct watch *watch, const char *name) {
  RUN_UNTIL(watch->handle.loop, watch_saw(watch, name));
}

void watch_forget(struct watch *watch) {
  watch->calls = watch->losses = 0;
  watch->error = watch->events = 0;
  memcpy(watch->names, "|", sizeof "|");
}

bool watches_name_entries(void) {
  return watches_use_inotify() || on_windows() || on_macos();
}

bool watches_use_inotify(void) {
#ifdef TEST_ON_EPOLL
  return true;
#else
  return false;
#endif
}

void append_line(const char *path) {
  uv_fs_t request;
  uv_buf_t line = uv_buf_init("line\n", 5);
  int flags = UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_APPEND;
  int file = uv_fs_open(test_loop(), &request, path, flags, 0644, NULL);
  EXPECT_GE(file, 0);
  uv_fs_req_cleanup(&request);
  EXPECT_EQ(uv_fs_write(test_loop(), &request, file, &line, 1, -1, NULL), line.len);
  uv_fs_req_cleanup(&request);
  EXPECT_OK(uv_fs_close(test_loop(), &request, file, NULL));
  uv_fs_req_cleanup(&request);
}

void create_directory(const char *path) {
  uv_fs_t request;
  EXPECT_OK(uv_fs_mkdir(test_loop(), &request, path, 0755, NULL));
  uv_fs_req_cleanup(&request);
}

void move_entry(const char *from, const char *to) {
  uv_fs_t request;
  EXPECT_OK(uv_fs_rename(test_loop(), &request, from, to, NULL));
  uv_fs_req_cleanup(&request);
}
