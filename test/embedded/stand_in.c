/* Stands in for a libuv that is compiled into program.c. Only its sizes work, so the program can
 * finish only on xuv. Each FLAW_* macro gives it one thing that must be refused. */
#include <uv.h>

#ifdef __aarch64__
#  define TRAP "brk 0\n"
#else
#  define TRAP "ud2\n"
#endif

/* In assembly, to have these lengths whatever the compiler's options. */
#define CODE(text) __asm__(".pushsection .text.stand_in, \"ax\"\n" text ".popsection")
#define LOCAL(name, code)                                                                          \
  ".balign 16\n.type " #name ", %function\n" #name ":\n" code ".size " #name ", . - " #name "\n"
#define GLOBAL(name, code) ".globl " #name "\n" LOCAL(name, code)
#define SHORT(name) CODE(GLOBAL(name, TRAP) ".balign 16\n")
#define LONG(name) CODE(GLOBAL(name, ".rept 40\n" TRAP ".endr\n"))

SHORT(uv_default_loop);
SHORT(uv_timer_init);
SHORT(uv_timer_get_repeat);
SHORT(uv_version_string);
LONG(uv_timer_start);
LONG(uv_run);
LONG(uv_close);
LONG(uv_loop_close);
CODE(LOCAL(uv__io_poll, TRAP) LOCAL(uv_programs_own, TRAP));

#if defined(FLAW_short) /* Other code follows at once. */
CODE(GLOBAL(uv_stop, "") TRAP TRAP TRAP);
#elif defined(FLAW_unpadded)
CODE(GLOBAL(uv_stop, TRAP) TRAP TRAP);
#elif defined(FLAW_shared)
CODE(".type programs_own, %function\nprograms_own = uv_run\n");
#elif defined(FLAW_unknown)
LONG(uv_invented);
#elif defined(FLAW_mixed)
#  define BETWEEN(name) CODE(GLOBAL(uv_##name, TRAP) GLOBAL(programs_##name, TRAP))
BETWEEN(ref);
BETWEEN(unref);
BETWEEN(walk);
BETWEEN(stop);
BETWEEN(now);
BETWEEN(kill);
BETWEEN(cwd);
BETWEEN(chdir);
BETWEEN(sleep);
BETWEEN(once);
#elif defined(FLAW_version)
unsigned uv_version(void) {
  return 3 << 16;
}
#endif

size_t uv_loop_size(void) {
  return sizeof(uv_loop_t);
}

#define SIZE(type, name) [UV_##type] = sizeof(uv_##name##_t),

size_t uv_handle_size(uv_handle_type type) {
  static const size_t sizes[] = {UV_HANDLE_TYPE_MAP(SIZE)};
  return sizes[type];
}

size_t uv_req_size(uv_req_type type) {
  static const size_t sizes[] = {UV_REQ_TYPE_MAP(SIZE)};
#ifdef FLAW_layout
  if (type == UV_WRITE)
    return sizes[type] - 8;
#endif
  return sizes[type];
}
