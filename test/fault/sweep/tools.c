/* Scenarios for runs of datagrams, locks and replacing files. The sweep of Windows has them too. */
#include <fcntl.h>
#include <sys/stat.h>
#include <xuv.h>

#include "network.h"
#include "scenario.h"

enum {
  SEGMENT = 16
};

static struct inbox inbox;

static void on_run(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer, const struct sockaddr *peer,
                   const xuv_udp_info_t *info, unsigned flags) {
  (void)udp, (void)peer, (void)flags;
  if (!observe(size, "a receive") || !info)
    return;
  EXPECT_EQ(info->segment_size, SEGMENT);
  EXPECT_LE(inbox.size + (size_t)size, TEXT_SIZE);
  memcpy(inbox.bytes + inbox.size, buffer->base, (size_t)size);
  inbox.size += (size_t)size;
}

static void on_sent(uv_udp_send_t *request, int status) {
  complete_request(request, status, "a send");
}

/* An error may come after part of a run has gone, so no send is tried again. */
SCENARIO(runs_of_datagrams) {
  static uv_udp_t receiver, sender;
  static uv_udp_send_t sends[2];
  xuv_udp_info_t info = {.tos = XUV_ECN_ECT0, .segment_size = SEGMENT};
  inbox = (struct inbox){0};
  int port = udp_bound(loop, &receiver);
  EXPECT_OK(uv_udp_init(loop, &sender));
  EXPECT_OK(uv_udp_connect(&sender, loopback(port)));
  faults_begin();
  TRY(xuv_udp_recv_start(&receiver, lend_buffer, on_run, XUV_UDP_COALESCE | XUV_UDP_TIMESTAMP));
  for (size_t i = 0; i < COUNT_OF(sends); i++) {
    uv_buf_t half = text_part(i * TEXT_SIZE / 2, (i + 1) * TEXT_SIZE / 2);
    MUST(REQUEST(&sends[i], xuv_udp_send(&sends[i], &sender, &half, 1, NULL, &info, on_sent)));
  }
  await_text(&inbox, TEXT_SIZE);
}

/* Files */

static uv_fs_t request;

static void on_file(uv_fs_t *finished) {
  complete_request(finished, 0, "a file request");
  uv_fs_req_cleanup(finished);
}

static int64_t finish(int refusal) {
  await_requests();
  return refusal ? refusal : request.result;
}

#define FS(call, ...) finish(REQUEST(&request, call(loop, &request, __VA_ARGS__, on_file)))

static int open_text(void) {
  return own_descriptor(uv_fs_open(NULL, &(uv_fs_t){0}, "text", UV_FS_O_RDWR, 0, NULL));
}

static int lock_now(int file, int flags) {
  int result;
  UNHARMED(result = xuv_fs_lock(NULL, &(uv_fs_t){0}, file, flags | XUV_LOCK_NOWAIT, NULL));
  return result;
}

SCENARIO(file_locks) {
  static uv_fs_t later;
  create_text_file("text");
  int holder = open_text(), file = open_text(), third = open_text();
  EXPECT_OK(xuv_pool_resize(xuv_default_pool(), 1));
  EXPECT_OK(lock_now(holder, XUV_LOCK_EXCLUSIVE));
  faults_begin();
  TRY(REQUEST(&request, xuv_fs_lock(loop, &request, file, XUV_LOCK_SHARED, on_file)));
  /* With one worker, this ends after the first attempt. */
  int refusal = REQUEST(&later, xuv_fs_lock(loop, &later, third, XUV_LOCK_RELEASE, on_file));
  while (!refusal && later.data)
    iterate();
  EXPECT_OK(lock_now(holder, XUV_LOCK_RELEASE));
  MUST(refusal);
  MUST(finish(0));
  MUST(later.result);
  EXPECT_ERROR(lock_now(holder, XUV_LOCK_EXCLUSIVE), UV_EAGAIN);
}

static bool holds(const char *path, uv_buf_t expected) {
  char bytes[TEXT_SIZE + 1];
  FILE *file = fopen(path, "rb");
  if (!file)
    return false;
  size_t size = fread(bytes, 1, sizeof bytes, file);
  EXPECT_OK(fclose(file));
  return size == expected.len && memcmp(bytes, expected.base, size) == 0;
}

static int64_t replace(uv_loop_t *loop, const char *path) {
  uv_buf_t parts[] = {text_part(1, 20), text_part(20, 50)};
  allow_error(UV_EIO); /* for random bytes */
  faults_begin();
  int64_t result = FS(xuv_fs_replace, path, parts, COUNT_OF(parts), 0600);
  inject_arm(false);
  EXPECT(result < 0 || holds(path, text_part(1, 50)));
  EXPECT(result <= 0 || fault_has_harmed());
  return result;
}

SCENARIO(replaced_files) {
  uv_fs_t now;
  create_text_file("text");
  EXPECT_OK(uv_fs_chmod(NULL, &now, "text", 0666, NULL));
  if (as_root())
    EXPECT_OK(uv_fs_chown(NULL, &now, "text", 1, 1, NULL));
  EXPECT(xuv_default_pool());
  int64_t result = replace(loop, "text");
  EXPECT(result >= 0 || holds("text", text_part(0, TEXT_SIZE)));
  EXPECT_OK(uv_fs_stat(NULL, &now, "text", NULL));
  /* Told that there is no such file, the library makes a new one. */
  EXPECT((now.statbuf.st_mode & 0777) == 0666 || fault_is(UV_ENOENT));
  MUST(result);
}

SCENARIO(new_files) {
  EXPECT(xuv_default_pool());
  int64_t result = replace(loop, "new");
  EXPECT(result >= 0 || !holds("new", text_part(1, 50)));
  MUST(result);
}
