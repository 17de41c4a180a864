/* System information without enough memory or descriptors. */
#include "test.h"

#include <sys/resource.h>

static int until_failure, blocks;

static void *counted_realloc(void *block, size_t size) {
  if (until_failure-- == 0)
    return NULL;
  blocks += block == NULL;
  return realloc(block, size);
}

static void *counted_malloc(size_t size) {
  return counted_realloc(NULL, size);
}

static void *counted_calloc(size_t count, size_t size) {
  void *block = counted_malloc(count * size);
  return block ? memset(block, 0, count * size) : NULL;
}

static void counted_free(void *block) {
  blocks -= block != NULL;
  free(block);
}

/* Fails each allocation of `scenario` in turn. */
static void sweep(int (*scenario)(void)) {
  EXPECT_OK(uv_replace_allocator(counted_malloc, counted_realloc, counted_calloc, counted_free));
  int failing = 0;
  do {
    until_failure = failing++;
    int error = scenario();
    EXPECT_ERROR(error, until_failure < 0 ? UV_ENOMEM : 0);
    EXPECT_EQ(blocks, 0);
  } while (until_failure < 0);
  EXPECT_GT(failing, 1);
}

static int list_cpus(void) {
  uv_cpu_info_t *items;
  int count, error = uv_cpu_info(&items, &count);
  uv_free_cpu_info(items, count);
  return error;
}

static int open_missing_library(void) {
  uv_lib_t library;
  EXPECT_EQ(uv_dlopen("./missing.so", &library), -1);
  bool blames_memory = strstr(uv_dlerror(&library), "not enough memory");
  uv_dlclose(&library);
  return blames_memory ? UV_ENOMEM : 0;
}

TEST_BARE(a_failure_to_load_always_has_a_message) {
  sweep(open_missing_library);
}

TEST_BARE(the_arguments_and_the_title_outlast_a_lack_of_memory) {
  char first[] = "program", text[8];
  char *arguments[] = {first, NULL};
  EXPECT_OK(uv_replace_allocator(counted_malloc, counted_realloc, counted_calloc, counted_free));
  EXPECT(uv_setup_args(1, arguments) == arguments);
  EXPECT_ERROR(uv_set_process_title("new"), UV_ENOBUFS);
  EXPECT_STR(first, "program");

  EXPECT(uv_setup_args(1, arguments) != arguments);
  until_failure = 0;
  EXPECT_ERROR(uv_set_process_title("new"), UV_ENOMEM);
  EXPECT_OK(uv_get_process_title(text, sizeof text));
  EXPECT_STR(text, "program");
}

TEST_BARE(figures_fall_back_on_system_calls_without_a_descriptor) {
  uint64_t total = uv_get_total_memory();
  struct rlimit before;
  EXPECT_OK(getrlimit(RLIMIT_NOFILE, &before));
  EXPECT_OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, before.rlim_max}));

  double uptime, load[3] = {-1, -1, -1};
  uv_loadavg(load);
  EXPECT(load[0] >= 0 && load[2] >= 0);
  EXPECT(uv_uptime(&uptime) == 0 && uptime > 0);
  EXPECT_GE(uv_get_total_memory(), total / 2);
  EXPECT_GT(uv_get_available_memory(), 0);
  EXPECT_GE(uv_available_parallelism(), 1);
  EXPECT_ERROR(uv_resident_set_memory(&(size_t){0}), UV_EMFILE);
  EXPECT_ERROR(list_cpus(), UV_EMFILE);
  EXPECT_OK(setrlimit(RLIMIT_NOFILE, &before));
}
