/* Looks to xuv-run like a program that has libuv compiled in. */

#include <stdio.h>

int uv_run(void);

int uv_run(void) {
  return puts("UV_THREADPOOL_SIZE") < 0 || puts("EAI_BADHINTS") < 0;
}

int main(void) {
  return uv_run();
}
