/* The process title. */
#include "test.h"

/* Laid out as the system lays out a command line. */
static char command_line[] = "program\0--option\0an argument";
static char *arguments[] = {command_line, command_line + 8, command_line + 17, NULL};

static const char *title(void) {
  static char text[128];
  EXPECT_OK(uv_get_process_title(text, sizeof text));
  return text;
}

TEST_BARE(the_title_needs_the_arguments) {
  SKIP_IF(on_windows(), "the title is the console's");
  char text[128];
  EXPECT_ERROR(uv_get_process_title(text, sizeof text), UV_ENOBUFS);
  EXPECT_ERROR(uv_set_process_title("title"), UV_ENOBUFS);
  uv_setup_args(3, arguments);
  EXPECT_STR(title(), "program");
}

TEST_BARE(a_new_title_is_read_back_and_spares_the_arguments) {
  char **copy = uv_setup_args(3, arguments);
  const char *titles[] = {"longer than the first word", "", "100%s \xC3\xA9"};
  for (size_t i = 0; i < COUNT_OF(titles); i++) {
    EXPECT_OK(uv_set_process_title(titles[i]));
    EXPECT_STR(title(), titles[i]);
  }
  EXPECT_STR(copy[0], "program");
  EXPECT_STR(copy[1], "--option");
  EXPECT_STR(copy[2], "an argument");
  EXPECT(copy[3] == NULL);
}

TEST_BARE(reading_the_title_needs_room_for_its_terminator) {
  uv_setup_args(3, arguments);
  EXPECT_OK(uv_set_process_title("four"));
  char text[5];
  EXPECT_ERROR(uv_get_process_title(NULL, 5), UV_EINVAL);
  EXPECT_ERROR(uv_get_process_title(text, 0), UV_EINVAL);
  EXPECT_ERROR(uv_get_process_title(text, 4), UV_ENOBUFS);
  EXPECT_OK(uv_get_process_title(text, 5));
}

TEST_BARE(a_title_past_the_limit_is_refused) {
  DIFFERS("title-whole");
  static char huge[100000];
  memset(huge, 't', sizeof huge - 1);
  uv_setup_args(3, arguments);
  EXPECT_OK(uv_set_process_title("before"));
  EXPECT_ERROR(uv_set_process_title(huge), UV_ENOBUFS);
  EXPECT_STR(title(), "before");
}

static void keep_setting(void *text) {
  for (int i = 0; i < 200; i++)
    EXPECT_OK(uv_set_process_title(text));
}

TEST_BARE(threads_only_ever_see_a_whole_title) {
  char *titles[] = {"short", "a much longer title"};
  uv_thread_t threads[2];
  uv_setup_args(3, arguments);
  EXPECT_OK(uv_set_process_title(titles[0]));
  for (int i = 0; i < 2; i++)
    EXPECT_OK(uv_thread_create(&threads[i], keep_setting, titles[i]));
  for (int i = 0; i < 2000; i++) {
    const char *seen = title();
    EXPECT(strcmp(seen, titles[0]) == 0 || strcmp(seen, titles[1]) == 0);
  }
  for (int i = 0; i < 2; i++)
    EXPECT_OK(uv_thread_join(&threads[i]));
}
