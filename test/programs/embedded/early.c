/* Opens a loop before any library's constructor has run. */
#include <uv.h>

static void open_loop(void) {
  (void)uv_default_loop();
}

__attribute__((section(".preinit_array"), used)) static void (*const hook)(void) = open_loop;
