/* A loop's thread never waits for a daemon. The daemons here are threads of the test: a FUSE server
 * in a private mount namespace, and a fanotify listener on one scratch file. */
#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/fanotify.h>
#include <sys/mount.h>
#include <sys/uio.h>
#include <unistd.h>

#include "fs.h"

enum {
  REPEATS = 20
};

static atomic_int asked_by_loop;
static atomic_int asked_by_others;
static pid_t loop_thread;

static void count_question(uint32_t thread) {
  atomic_fetch_add((pid_t)thread == loop_thread ? &asked_by_loop : &asked_by_others, 1);
}

static void use_file(uv_loop_t *loop, const char *path) {
  request_loop = loop;
  request_callback = on_request;
  for (int i = 0; i < REPEATS; i++) {
    EXPECT_EQ(status_of(path).st_size, 7);
    uv_file file = open_file(path, O_RDONLY);
    EXPECT_OK(FS(fstat, file));
    EXPECT_OK(FS(fstat, file));
    EXPECT_OK(FS(close, file));
  }
}

/* The protocol of fuse(4), for a root with one file in it. Names are cached; attributes are not. */

enum {
  FUSE_LOOKUP = 1,
  FUSE_FORGET = 2,
  FUSE_GETATTR = 3,
  FUSE_OPEN = 14,
  FUSE_READ = 15,
  FUSE_STATFS = 17,
  FUSE_RELEASE = 18,
  FUSE_FLUSH = 25,
  FUSE_INIT = 26,
  FUSE_BATCH_FORGET = 42,
  ROOT_NODE = 1,
  FILE_NODE = 2
};

struct question {
  uint32_t size, operation;
  uint64_t id, node;
  uint32_t user, group, thread, unused;
  uint64_t arguments[2048];
};

struct attributes {
  uint64_t node, size, blocks, times[3];
  uint32_t nanoseconds[3], mode, links, unused[5];
};

static atomic_int attribute_questions;

static struct attributes attributes_of(uint64_t node) {
  return (struct attributes){.node = node,
                             .size = 7,
                             .mode = node == ROOT_NODE ? S_IFDIR | 0755 : S_IFREG | 0644,
                             .links = 1};
}

static void reply(int device, uint64_t id, int error, const void *body, size_t size) {
  struct {
    uint32_t size;
    int32_t error;
    uint64_t id;
  } header = {(uint32_t)(sizeof header + size), error, id};
  struct iovec parts[] = {{&header, sizeof header}, {(void *)body, size}};
  EXPECT_EQ(writev(device, parts, 2), header.size);
}

static void answer(int device, const struct question *question) {
  static const uint32_t version[16] = {7, 23};
  static const uint64_t nothing[10];
  const struct {
    uint64_t node, generation, name_lifetime, unused[2];
    struct attributes attributes;
  } entry = {.node = FILE_NODE, .name_lifetime = 1000, .attributes = attributes_of(FILE_NODE)};
  const struct {
    uint64_t lifetime[2];
    struct attributes attributes;
  } status = {.attributes = attributes_of(question->node)};
  uint64_t id = question->id;
  atomic_fetch_add(&attribute_questions, question->operation == FUSE_GETATTR);
  switch (question->operation) {
  case FUSE_INIT: reply(device, id, 0, version, sizeof version); break;
  case FUSE_LOOKUP: reply(device, id, 0, &entry, sizeof entry); break;
  case FUSE_GETATTR: reply(device, id, 0, &status, sizeof status); break;
  case FUSE_OPEN: reply(device, id, 0, nothing, 16); break;
  case FUSE_READ: reply(device, id, 0, "content", 7); break;
  case FUSE_STATFS: reply(device, id, 0, nothing, sizeof nothing); break;
  case FUSE_FLUSH:
  case FUSE_RELEASE: reply(device, id, 0, NULL, 0); break;
  case FUSE_FORGET:
  case FUSE_BATCH_FORGET: break;
  default: reply(device, id, UV_ENOSYS, NULL, 0);
  }
}

static void serve_files(void *device) {
  static struct question question;
  while (read(*(int *)device, &question, sizeof question) > 0) {
    if (question.operation != FUSE_INIT)
      count_question(question.thread);
    answer(*(int *)device, &question);
  }
}

TEST_BARE(a_fuse_server_is_asked_every_time_but_never_by_the_loop) {
  char options[100];
  uv_thread_t server;
  uv_loop_t loop;
  int device = open("/dev/fuse", O_RDWR | O_CLOEXEC);
  SKIP_IF(device < 0 || unshare(CLONE_NEWNS) != 0, "mounting FUSE takes a device and privilege");
  EXPECT_OK(mount("", "/", "", MS_REC | MS_PRIVATE, NULL));
  EXPECT_OK(mkdir("mount", 0755));
  (void)snprintf(options, sizeof options, "fd=%d,rootmode=40000,user_id=0,group_id=0", device);
  EXPECT_OK(mount("test", "mount", "fuse", 0, options));
  loop_thread = getpid();
  EXPECT_OK(uv_thread_create(&server, serve_files, &device));
  EXPECT_OK(uv_loop_init(&loop));

  use_file(&loop, "mount/file");
  EXPECT_GE(attribute_questions, 3 * REPEATS);
  for (int i = 0; i < REPEATS; i++) {
    EXPECT_OK(FS(stat, "mount"));
    EXPECT_STR(text_of("mount/file"), "content");
  }
  EXPECT_EQ(asked_by_loop, 0);
  EXPECT_GT(asked_by_others, REPEATS);

  EXPECT_OK(uv_loop_close(&loop));
  EXPECT_OK(umount2("mount", MNT_FORCE | MNT_DETACH));
  EXPECT_OK(uv_thread_join(&server));
}

static void approve_opens(void *listener) {
  for (int i = 0; i < REPEATS; i++) {
    struct fanotify_event_metadata event;
    EXPECT_EQ(read(*(int *)listener, &event, sizeof event), sizeof event);
    count_question((uint32_t)event.pid);
    uv_sleep(2); /* An answer that comes before the opener has gone to sleep cannot be noticed. */
    struct fanotify_response response = {event.fd, FAN_ALLOW};
    EXPECT_EQ(write(*(int *)listener, &response, sizeof response), sizeof response);
    EXPECT_OK(close(event.fd));
  }
}

TEST(a_listener_that_approves_opens_is_asked_once_for_each_and_never_by_the_loop) {
  const unsigned report_threads = 0x100; /* FAN_REPORT_TID */
  uv_thread_t approver;
  make_file("file", "content");
  int listener = fanotify_init(FAN_CLASS_CONTENT | FAN_CLOEXEC | report_threads, O_RDONLY);
  SKIP_IF(listener < 0 || fanotify_mark(listener, FAN_MARK_ADD, FAN_OPEN_PERM, AT_FDCWD, "file"),
          "approving opens takes fanotify and privilege");
  loop_thread = getpid();
  EXPECT_OK(uv_thread_create(&approver, approve_opens, &listener));
  use_file(loop, "file");
  EXPECT_OK(uv_thread_join(&approver));
  EXPECT_EQ(asked_by_loop, 0);
  EXPECT_EQ(asked_by_others, REPEATS);
  EXPECT_OK(close(listener));
}
