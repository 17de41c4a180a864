/* Random changes to a tree, during and after the start of its watch, against a model of the tree.
 * Every file that is written must be reported, and in the end exactly the tree must be watched,
 * each directory under its present name. WATCH_SEEDS sets the number of rounds. */
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/syscall.h>

#include "watch_tree.h"

enum {
  TOP, /* the watched root */
  OUT, /* one that is not */
  FIRST_DIRECTORIES = 150,
  MOST_DIRECTORIES = 400,
  CHANGES = 600,
  LETTERS = 4,
  EXCHANGE = 2 /* for renameat2() */
};

/* Each may hold one file, which is named by the directory's number. */
static struct directory {
  int parent;
  char letter;
  bool exists;
  atomic_bool unreported; /* its file has been written */
} directories[MOST_DIRECTORIES];
static int count;
static unsigned seed;
static uint64_t state;
static char round_folder[32];
static struct watch watch;
static atomic_bool changes_done;

static int random_below(int limit) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (int)((state >> 33) % (unsigned)limit);
}

static int random_directory(void) {
  int index;
  do
    index = random_below(count);
  while (!directories[index].exists);
  return index;
}

static int root_of(int index) {
  while (index > OUT)
    index = directories[index].parent;
  return index;
}

static int child_of(int parent, char letter) {
  for (int i = OUT + 1; i < count; i++)
    if (directories[i].exists && directories[i].parent == parent && directories[i].letter == letter)
      return i;
  return -1;
}

/* The path of the directory, followed by `entry`. */
static const char *path_of(int index, const char *entry, char buffer[PATH_MAX]) {
  char *start = buffer + PATH_MAX - strlen(entry) - 1;
  memcpy(start, entry, strlen(entry) + 1);
  for (; index > OUT; index = directories[index].parent) {
    *--start = directories[index].letter;
    *--start = '/';
  }
  for (int i = 3; i-- > 0;)
    *--start = (index == TOP ? "top" : "out")[i];
  return start;
}

static void make_directory(void) {
  char path[PATH_MAX];
  int parent = random_directory();
  char entry[] = {'/', (char)('a' + random_below(LETTERS)), '\0'};
  if (count == MOST_DIRECTORIES || mkdir(path_of(parent, entry, path), 0700) != 0)
    return;
  struct directory *made = &directories[count++];
  made->parent = parent;
  made->letter = entry[1];
  made->exists = true;
  made->unreported = false; /* by itself, so that the store is atomic */
}

static const char *file_of(int index, char buffer[PATH_MAX]) {
  char entry[16];
  (void)snprintf(entry, sizeof entry, "/%d", index);
  return path_of(index, entry, buffer);
}

static void write_file(int index) {
  char path[PATH_MAX];
  directories[index].unreported = true;
  int file = open(file_of(index, path), O_WRONLY | O_CREAT | O_APPEND, 0600);
  EXPECT_EQ(write(file, "x", 1), 1);
  EXPECT_OK(close(file));
}

static void remove_directory(int index) {
  char path[PATH_MAX];
  (void)unlink(file_of(index, path));
  directories[index].unreported = false;
  directories[index].exists = rmdir(path_of(index, "", path)) != 0;
}

/* The kernel refuses a move into the directory itself, or onto one that is not empty. */
static void move_directory(int index, int flags) {
  char from[PATH_MAX];
  char to[PATH_MAX];
  struct directory *moved = &directories[index];
  int parent = random_below(2) ? moved->parent : random_directory();
  char entry[] = {'/', (char)('a' + random_below(LETTERS)), '\0'};
  int replaced = child_of(parent, entry[1]);
  if (replaced == index || syscall(SYS_renameat2, AT_FDCWD, path_of(index, "", from), AT_FDCWD,
                                   path_of(parent, entry, to), flags) != 0)
    return;
  if (replaced >= 0) {
    directories[replaced].exists = flags == EXCHANGE;
    directories[replaced].parent = moved->parent;
    directories[replaced].letter = moved->letter;
  }
  moved->parent = parent;
  moved->letter = entry[1];
}

static void change_something(void) {
  int index = random_directory();
  int choice = random_below(10);
  if (choice < 3 || index <= OUT) {
    write_file(index);
  } else if (choice < 5) {
    make_directory();
  } else if (choice < 6) {
    remove_directory(index);
  } else {
    while (directories[index].parent > OUT && random_below(2)) /* larger subtrees too */
      index = directories[index].parent;
    move_directory(index, choice < 9 ? 0 : EXCHANGE);
  }
}

static void on_event(uv_fs_event_t *handle, const char *name, int events, int status) {
  EXPECT(handle && events && !status);
  const char *slash = name ? strrchr(name, '/') : NULL;
  const char *last = slash ? slash + 1 : name;
  if (last && *last >= '0' && *last <= '9')
    directories[strtol(last, NULL, 10)].unreported = false;
  watch.calls++;
  (void)snprintf(watch.names, sizeof watch.names, "|%s|", name ? name : "");
}

static void begin_round(void) {
  need_inotify();
  state = seed;
  (void)snprintf(round_folder, sizeof round_folder, "round%u", seed);
  create_directory(round_folder);
  EXPECT_OK(chdir(round_folder));
  create_directory("top");
  create_directory("out");
  directories[TOP] = directories[OUT] = (struct directory){.exists = true};
  for (count = OUT + 1; count < FIRST_DIRECTORIES;)
    make_directory();
  for (int i = 0; i < count; i += 2) {
    write_file(i);
    directories[i].unreported = false;
  }
  if (seed % 4 != 0)
    fill_directory("top");
  await_clock_tick();
  EXPECT_OK(uv_fs_event_init(test_loop(), &watch.handle));
  EXPECT_OK(uv_fs_event_start(&watch.handle, on_event, "top", UV_FS_EVENT_RECURSIVE));
}

static void end_round(void) {
  /* More events may be waiting than one iteration reads. */
  for (unsigned calls = UINT_MAX; calls != watch.calls; finish_work(test_loop()))
    calls = watch.calls;
  char buffer[PATH_MAX];
  int in_tree = 0;
  for (int i = 0; i < count; i++) {
    if (!directories[i].exists)
      continue;
    bool watched = root_of(i) == TOP;
    in_tree += watched;
    if (watched && directories[i].unreported)
      FAIL("seed %u: %s was not reported", seed, file_of(i, buffer));
    const char *path = path_of(i, "/probe", buffer);
    expect_watched_as(&watch, path, watched ? path + strlen("top/") : NULL);
  }
  EXPECT_EQ(kernel_watches(), in_tree);
  close_all(test_loop());
  EXPECT_OK(chdir(".."));
}

static unsigned rounds(void) {
  const char *setting = getenv("WATCH_SEEDS");
  return setting ? (unsigned)strtoul(setting, NULL, 10) : 8;
}

TEST(changes_between_iterations_are_all_reported) {
  for (seed = 1; seed <= rounds(); seed++) {
    begin_round();
    for (int change = 0; change < CHANGES; change++) {
      change_something();
      if (random_below(1 << seed % 7) == 0)
        uv_run(loop, UV_RUN_NOWAIT);
    }
    end_round();
  }
}

static int changes_left;

static void change_a_few(uv_check_t *check) {
  for (int burst = random_below(8); burst > 0 && changes_left > 0; burst--, changes_left--)
    change_something();
  if (changes_left == 0)
    CLOSE(check, NULL);
}

/* These come after the poll, so the scan meets each of them before its events. */
TEST(changes_within_iterations_are_all_reported) {
  for (seed = 1; seed <= rounds(); seed++) {
    begin_round();
    uv_check_t check;
    EXPECT_OK(uv_check_init(loop, &check));
    EXPECT_OK(uv_check_start(&check, change_a_few));
    for (changes_left = CHANGES; changes_left > 0;)
      uv_run(loop, loop->active_reqs.count > 0 ? UV_RUN_ONCE : UV_RUN_NOWAIT);
    end_round();
  }
}

static void change_all(void *unused) {
  (void)unused;
  for (int change = 0; change < CHANGES; change++)
    change_something();
  changes_done = true;
  append_line("top/done");
}

TEST(changes_by_another_thread_are_all_reported) {
  for (seed = 1; seed <= rounds(); seed++) {
    begin_round();
    uv_thread_t thread;
    changes_done = false;
    EXPECT_OK(uv_thread_create(&thread, change_all, NULL));
    RUN_UNTIL(loop, changes_done);
    EXPECT_OK(uv_thread_join(&thread));
    end_round();
  }
}
