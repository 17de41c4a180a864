/* Loading shared libraries. */
#include "probes.h"
#include "test.h"

/* Opens the C library, which on Unix is reached through the program. */
static void open_c_library(uv_lib_t *library) {
  SKIP_IF(!can_load_libraries(), "the program is static");
  EXPECT_OK(uv_dlopen(on_windows() ? "msvcrt.dll" : NULL, library));
  EXPECT_STR(uv_dlerror(library), "no error");
}

TEST_BARE(a_function_that_is_found_can_be_called) {
  uv_lib_t library;
  open_c_library(&library);
  union {
    void *address;
    int (*call)(int);
  } function;
  EXPECT_OK(uv_dlsym(&library, "toupper", &function.address));
  EXPECT_EQ(function.call('x'), 'X');
  uv_dlclose(&library);
}

TEST_BARE(a_missing_symbol_is_described) {
  uv_lib_t library;
  open_c_library(&library);
  void *address = &library;
  EXPECT_EQ(uv_dlsym(&library, "no_such_symbol", &address), -1);
  EXPECT(address == NULL);
  EXPECT(strcmp(uv_dlerror(&library), "no error") != 0);
  EXPECT_OK(uv_dlsym(&library, "toupper", &address));
  uv_dlclose(&library);
}

TEST_BARE(a_missing_or_broken_library_is_described_until_it_is_closed) {
  FILE *file = fopen("broken.dll", "w");
  EXPECT(file != NULL && fputs("not a library", file) >= 0 && fclose(file) == 0);
  const char *names[] = {"missing.dll", "broken.dll"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    char path[8192];
    (void)snprintf(path, sizeof path, "%s%c%s", test_folder(), on_windows() ? '\\' : '/', names[i]);
    uv_lib_t library;
    EXPECT_EQ(uv_dlopen(path, &library), -1);
    EXPECT(strcmp(uv_dlerror(&library), "no error") != 0);
    EXPECT(strstr(uv_dlerror(&library), "%1") == NULL);
    uv_dlclose(&library);
    EXPECT_STR(uv_dlerror(&library), "no error");
    uv_dlclose(&library);
  }
}
