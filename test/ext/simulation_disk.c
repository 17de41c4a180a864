/* A simulated host's files, and what a crash leaves of them. */
#include "simulated.h"

static uv_fs_t request;

/* The result of a synchronous file call of alice's. */
#define FS(call, ...) cleaned(uv_fs_##call(ALICE, &request, __VA_ARGS__, NULL))

static int cleaned(int result) {
  uv_fs_req_cleanup(&request);
  return result;
}

static uv_file open_file(const char *path, int flags) {
  uv_file file = FS(open, path, UV_FS_O_CREAT | UV_FS_O_WRONLY | flags, 0600);
  EXPECT_GE(file, 0);
  return file;
}

static void put(uv_file file, const char *text, int64_t offset) {
  EXPECT_EQ(FS(write, file, text_buffer(text), 1, offset), strlen(text));
}

static void put_safely(const char *path, const char *text) {
  uv_file file = open_file(path, UV_FS_O_TRUNC);
  put(file, text, -1);
  EXPECT_OK(FS(fsync, file) || FS(close, file));
}

/* With a dot for each byte of a hole. */
static const char *content(void) {
  static char text[32];
  FILE *file = fopen("file", "rb");
  size_t size = fread(text, 1, sizeof text - 1, file);
  for (size_t i = 0; i < size; i++)
    text[i] = text[i] ? text[i] : '.';
  text[size] = '\0';
  EXPECT_EQ(fclose(file), 0);
  return text;
}

static int compare(const void *left, const void *right) {
  return strcmp(left, right);
}

/* Crashes after `change`, which starts from "old", under many seeds. Notes each outcome once. */
static void note_outcomes(void (*change)(void), unsigned seeds) {
  static char outcomes[200][32];
  for (unsigned seed = 0; seed < seeds; seed++) {
    open_world(seed);
    put_safely("file", "old");
    change();
    EXPECT_OK(xuv_host_crash(alice));
    (void)snprintf(outcomes[seed], sizeof outcomes[seed], "%s", content());
    EXPECT_OK(xuv_world_destroy(world));
  }
  qsort(outcomes, seeds, sizeof outcomes[0], compare);
  for (unsigned i = 0; i < seeds; i++)
    if (i == 0 || strcmp(outcomes[i], outcomes[i - 1]) != 0)
      note("[%s]", outcomes[i]);
}

static void append_twice(void) {
  uv_file file = open_file("file", UV_FS_O_APPEND);
  put(file, "AB", 0);
  put(file, "C", -1);
  EXPECT_STR(content(), "oldABC");
}

TEST_BARE(appends_are_kept_torn_lost_or_overtaken) {
  note_outcomes(append_twice, 200);
  EXPECT_NOTES("[old] [old..C] [oldA] [oldA.C] [oldAB] [oldABC]");
}

static void overwrite_after_a_read(void) {
  char byte;
  uv_buf_t room = uv_buf_init(&byte, 1);
  uv_file file = FS(open, "file", UV_FS_O_RDWR, 0);
  EXPECT_EQ(FS(read, file, &room, 1, -1), 1);
  put(file, "XY", -1);
  EXPECT_OK(FS(close, file));
}

TEST_BARE(overwritten_bytes_come_back_and_closing_does_not_sync) {
  note_outcomes(overwrite_after_a_read, 16);
  EXPECT_NOTES("[oXY] [oXd] [old]");
}

static void rewrite_in_place(void) {
  put(open_file("file", UV_FS_O_TRUNC), "N", -1);
}

TEST_BARE(rewriting_a_file_in_place_may_leave_it_empty) {
  note_outcomes(rewrite_in_place, 30);
  EXPECT_NOTES("[] [N] [Nld] [old]");
}

static void rename_without_a_sync(void) {
  uv_file file = open_file("new", UV_FS_O_EXCL);
  put(file, "N", -1);
  EXPECT_OK(FS(close, file) || FS(rename, "new", "file"));
}

static void rename_after_a_sync(void) {
  put_safely("new", "N");
  EXPECT_OK(FS(rename, "new", "file"));
}

TEST_BARE(a_rename_is_safe_only_after_a_sync) {
  note_outcomes(rename_without_a_sync, 8);
  EXPECT_NOTES("[] [N]");
  note_outcomes(rename_after_a_sync, 8);
  EXPECT_NOTES("[N]");
}

static void copy_over(void) {
  put_safely("new", "N");
  EXPECT_OK(FS(copyfile, "new", "file", 0));
}

static void send_and_shorten(void) {
  put_safely("new", "N");
  uv_file file = open_file("file", 0);
  EXPECT_EQ(FS(sendfile, file, FS(open, "new", UV_FS_O_RDONLY, 0), 0, 100), 1);
  EXPECT_OK(FS(ftruncate, file, 2));
}

TEST_BARE(copies_and_truncations_can_be_lost_too) {
  note_outcomes(copy_over, 30);
  EXPECT_NOTES("[] [N] [Nld] [old]");
  note_outcomes(send_and_shorten, 30);
  EXPECT_NOTES("[Nl] [Nld] [ol] [old]");
}

static void replace_after_an_append(void) {
  uv_file file = open_file("file", UV_FS_O_APPEND);
  put(file, "A", -1);
  EXPECT_OK(FS(close, file));
  EXPECT_OK(cleaned(xuv_fs_replace(ALICE, &request, "file", text_buffer("N"), 1, 0600, NULL)));
}

TEST_BARE(a_replacement_is_never_lost) {
  note_outcomes(replace_after_an_append, 4);
  EXPECT_NOTES("[N]");
}

static void note_result(uv_fs_t *done) {
  note("%s", status_name(done->result));
}

WORLD_TEST(a_crash_gives_up_a_lock_and_ends_a_wait_for_one) {
  static uv_fs_t waits[2];
  uv_file held = open_file("file", 0), other = open_file("file", 0);
  uv_file bobs = cleaned(uv_fs_open(BOB, &request, "file", UV_FS_O_RDONLY, 0, NULL));
  EXPECT_OK(xuv_fs_lock(ALICE, &request, held, XUV_LOCK_EXCLUSIVE, NULL));
  EXPECT_ERROR(xuv_fs_lock(BOB, &request, bobs, XUV_LOCK_SHARED, NULL), UV_ENOTSUP);
  EXPECT_OK(xuv_fs_lock(ALICE, &waits[0], other, XUV_LOCK_SHARED, note_result));
  EXPECT_OK(xuv_fs_lock(BOB, &waits[1], bobs, XUV_LOCK_SHARED, note_result));
  EXPECT_EQ(xuv_world_run(world, SECOND), XUV_WORLD_TIME_UP);
  EXPECT_OK(xuv_host_crash(alice));
  EXPECT_EQ(run_out(), XUV_WORLD_ENDED);
  EXPECT_NOTES("ECANCELED ok");
}

static void write_through(void) {
  put(open_file("file", UV_FS_O_APPEND | UV_FS_O_DSYNC), "N", -1);
}

TEST_BARE(a_file_opened_to_sync_each_write_loses_none) {
  note_outcomes(write_through, 8);
  EXPECT_NOTES("[oldN]");
}

WORLD_TEST(a_crash_closes_the_hosts_descriptors_and_leaves_other_hosts_files) {
  uv_file mine = open_file("mine", 0);
  uv_file theirs =
      cleaned(uv_fs_open(BOB, &request, "file", UV_FS_O_CREAT | UV_FS_O_RDWR, 0600, 0));
  EXPECT_EQ(cleaned(uv_fs_write(BOB, &request, theirs, text_buffer("bob"), 1, -1, NULL)), 3);
  EXPECT_OK(xuv_host_crash(alice));
  EXPECT_ERROR(cleaned(uv_fs_fstat(NULL, &request, mine, NULL)), UV_EBADF);
  EXPECT_OK(cleaned(uv_fs_fstat(NULL, &request, theirs, NULL)));
  EXPECT_STR(content(), "bob");
}

static void note_name(uv_fs_t *done) {
  note("%s", done->result < 0 ? status_name(done->result) : done->path);
  uv_fs_req_cleanup(done);
}

TEST_BARE(requests_complete_in_either_order_and_a_crash_cancels_them) {
  static uv_fs_t first, second;
  bool seen[2] = {0};
  for (unsigned seed = 0; seed < 16; seed++) {
    open_world(seed);
    EXPECT_OK(uv_fs_stat(ALICE, &first, ".", note_name));
    EXPECT_OK(uv_fs_stat(ALICE, &second, "..", note_name));
    run_out();
    bool in_order = strcmp(notes(), ". ..") == 0;
    EXPECT_NOTES(in_order ? ". .." : ".. .");
    seen[in_order] = true;
    EXPECT_OK(uv_fs_mkdir(ALICE, &first, "never", 0700, note_name));
    EXPECT_OK(xuv_host_crash(alice));
    EXPECT_NOTES("ECANCELED");
    EXPECT_OK(xuv_world_destroy(world));
  }
  EXPECT(seen[0] && seen[1]);
  EXPECT_ERROR(cleaned(uv_fs_stat(NULL, &request, "never", NULL)), UV_ENOENT);
}

WORLD_TEST(many_unsynced_files_do_not_use_up_the_descriptors) {
  char name[16];
  uv_file last = 0;
  for (int i = 0; i < 100; i++) {
    (void)snprintf(name, sizeof name, "%d", i);
    put(last = open_file(name, 0), "x", -1);
    EXPECT_OK(FS(close, last));
  }
  EXPECT_LT(last, 64);
}
