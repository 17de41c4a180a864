/* libxuv.dll, and what it asks of the process that loads it. */
#include "test.h"

typedef void (*any_function)(void);

static HMODULE library;

static any_function load(const char *name) {
  char path[2 * MAX_PATH];
  (void)snprintf(path, sizeof path, "%s\\..\\..\\libxuv.dll", test_program());
  library = LoadLibraryA(path);
  EXPECT(library);
  return (any_function)GetProcAddress(library, name);
}

static void use_and_unload(void *unused) {
  (void)unused;
  EXPECT(((uv_thread_t(*)(void))load("uv_thread_self"))());
  EXPECT(FreeLibrary(library));
}

/* The library closes the thread's handle as that thread ends. */
TEST_BARE(the_library_stays_loaded_for_what_it_has_left_with_windows) {
  uv_thread_t thread;
  EXPECT_OK(uv_thread_create(&thread, use_and_unload, NULL));
  EXPECT_OK(uv_thread_join(&thread));
  EXPECT(GetModuleHandleA("libxuv.dll") == library);
}

TEST_BARE(the_library_shares_the_descriptors_of_the_program) {
  uv_os_fd_t (*handle_of)(int) = (uv_os_fd_t(*)(int))load("uv_get_osfhandle");
  HANDLE device = CreateFileA("NUL", GENERIC_READ, 0, NULL, OPEN_EXISTING, 0, NULL);
  EXPECT(handle_of(uv_open_osfhandle(device)) == device);
}

#ifdef _UCRT
TEST_BARE(a_bad_descriptor_is_an_error_and_the_handler_of_the_process_stays) {
  _set_invalid_parameter_handler(NULL);
  EXPECT_OK(uv_loop_close(uv_default_loop()));
  EXPECT(uv_get_osfhandle(999) == INVALID_HANDLE_VALUE);
  EXPECT(!_get_invalid_parameter_handler());
}
#endif
