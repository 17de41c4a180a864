/* Names past their limits. Each begins with a name that exists, which a cut would lead to. */
#include <limits.h>
#include <xuv.h>

#include "api/fs.h"
#include "events.h"

/* "." and slashes, then a last step that lies beyond the limit. */
static const char *long_path(void) {
  static char path[PATH_MAX + 8] = ".";
  memset(path + 1, '/', PATH_MAX);
  memcpy(path + PATH_MAX, "XXXXXX", sizeof "XXXXXX");
  return path;
}

FS_TEST(file_requests_refuse_a_path_past_the_limit) {
  make_file("file", "");
  EXPECT_ERROR(FS(stat, long_path()), UV_ENAMETOOLONG);
  EXPECT_ERROR(FS(open, long_path(), UV_FS_O_RDONLY, 0), UV_ENAMETOOLONG);
  EXPECT_ERROR(FS(scandir, long_path(), 0), UV_ENAMETOOLONG);
  EXPECT_ERROR(FS(mkstemp, long_path()), UV_ENAMETOOLONG);
  EXPECT_ERROR(FS(rename, "file", long_path()), UV_ENAMETOOLONG);
  EXPECT_ERROR(FS(copyfile, "file", long_path(), 0), UV_ENAMETOOLONG);
  EXPECT_ERROR(FS(symlink, long_path(), "link", 0), UV_ENAMETOOLONG);
}

static void note_change(uv_fs_poll_t *poll, int status, const uv_stat_t *before,
                        const uv_stat_t *after) {
  (void)poll, (void)before, (void)after;
  note("%s", status_name(status));
}

static void never(uv_fs_event_t *watch, const char *name, int events, int status) {
  (void)watch, (void)events, (void)status;
  FAIL("an event for %s", name);
}

TEST(handles_refuse_a_path_past_the_limit) {
  uv_fs_event_t watch;
  uv_fs_poll_t poll;
  uv_process_t process;
  EXPECT_ERROR(uv_chdir(long_path()), UV_ENAMETOOLONG);
  EXPECT_ERROR(xuv_trace_start(long_path()), UV_ENAMETOOLONG);
  uv_process_options_t options = {.file = "/bin/sh", .cwd = long_path()};
  EXPECT_ERROR(uv_spawn(loop, &process, &options), UV_ENAMETOOLONG);
  EXPECT_OK(uv_fs_event_init(loop, &watch));
  EXPECT_LT(uv_fs_event_start(&watch, never, long_path(), 0), 0);
  EXPECT_LT(uv_fs_event_start(&watch, never, long_path(), UV_FS_EVENT_RECURSIVE), 0);
  EXPECT_OK(uv_fs_poll_init(loop, &poll));
  EXPECT_OK(uv_fs_poll_start(&poll, note_change, long_path(), 1000));
  AWAIT_NOTES(loop, "ENAMETOOLONG");
  close_all(loop);
}

/* Leading zeros make an address as long as is wanted, and keep it from any name server. */
static const char *long_address(int length) {
  static char text[300];
  (void)snprintf(text, sizeof text, "127.0.0.%0*d", length - 8, 1);
  return text;
}

TEST(a_host_name_past_255_bytes_is_refused) {
  const struct addrinfo numeric = {.ai_flags = AI_NUMERICHOST};
  uv_getaddrinfo_t lookup;
  uv_connect_t connect;
  uv_tcp_t tcp;
  int status = uv_getaddrinfo(loop, &lookup, NULL, long_address(255), NULL, &numeric);
  EXPECT_NE(status, UV_EINVAL);
  uv_freeaddrinfo(lookup.addrinfo);
  EXPECT_ERROR(uv_getaddrinfo(loop, &lookup, NULL, long_address(256), NULL, &numeric), UV_EINVAL);
  EXPECT_OK(uv_tcp_init(loop, &tcp));
  EXPECT_ERROR(xuv_tcp_connect_name(&connect, &tcp, long_address(256), "0", note_connect),
               UV_EINVAL);
  close_all(loop);
}
