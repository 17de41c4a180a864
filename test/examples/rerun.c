/* examples/rerun.c */
#include "events.h"
#include "support/program.h"
#include "watching.h"

static struct job rerun;

/* Prints a file, and does not end while the file "hold" exists. */
CHILD(show) {
  char text[32] = "";
  FILE *file = fopen(argv[0], "r");
  if (file) {
    EXPECT(fgets(text, sizeof text, file) || feof(file));
    fclose(file);
  }
  printf("<%s>", text);
  fflush(stdout);
  while ((file = fopen("hold", "r")) != NULL) {
    fclose(file);
    uv_sleep(10);
  }
  return 3;
}

static void start(const char *shown) {
  SKIP_IF(under_qemu(), "the example cannot start this program");
  make_folder("tree");
  job_prepare(&rerun,
              example_command("rerun", "tree", test_program(), "--child", "show", shown, NULL));
  EXPECT_OK(job_start(&rerun));
  await_output(&rerun, "<>", 1);
}

TEST(the_command_runs_at_the_start_and_after_each_change) {
  start("tree/file");
  await_output(&rerun, "<>[exit 3]", 1);
  write_text("tree/file", "one");
  await_output(&rerun, "<one>[exit 3]", 1);
  if (!SKIP_PART_IF(!watches_name_entries(), "this system does not say which entry changed")) {
    write_text("tree/file", "two");
    await_output(&rerun, "<two>[exit 3]", 1);
  }
  server_stop(&rerun);
}

TEST(changes_during_a_run_make_one_more_after_it) {
  write_text("hold", "");
  start("tree/c");
  write_text("tree/a", "");
  write_text("tree/b", "");
  write_text("tree/c", "last");
  run_for(loop, 300);
  EXPECT_STR(rerun.text, "<>");
  while (remove("hold") != 0) /* Windows refuses while the command has it open. */
    run_for(loop, 1);
  await_output(&rerun, "<last>[exit 3]", 1);
  run_for(loop, 300);
  EXPECT_EQ(strrchr(rerun.text, '<') - rerun.text, strstr(rerun.text, "<last>") - rerun.text);
  server_stop(&rerun);
}

TEST(new_subfolders_count_and_hidden_names_do_not) {
  SKIP_IF(!watches_name_entries(), "this system cannot watch subdirectories");
  start("tree/new/file");
  make_folder("tree/.git");
  write_text("tree/.git/index", "");
  run_for(loop, 300);
  make_folder("tree/new");
  EXPECT(strchr(rerun.text + 1, '<') == NULL);
  await_output(&rerun, "<>[exit 3]", 2);
  write_text("tree/new/file", "deep");
  await_output(&rerun, "<deep>[exit 3]", 1);
  server_stop(&rerun);
}

TEST(a_missing_folder_or_command_is_explained) {
  expect_complaint(example_command("rerun", ".", NULL), 2, "usage:");
  expect_complaint(example_command("rerun", "nowhere", "make", NULL), 1, "nowhere: no such");
  expect_complaint(example_command("rerun", ".", "./nothing", NULL), 1, "nothing: no such");
}
