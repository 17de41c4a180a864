/* How a test makes itself known before main(), on each compiler. */
#ifndef TEST_REGISTER_H
#define TEST_REGISTER_H

#include <uv.h>

/* Exactly one of the functions is set. */
struct test_entry {
  const char *name;
  int line;
  void (*with_loop)(uv_loop_t *loop);
  void (*bare)(void);
  int (*child)(int argc, char **argv);
  struct test_entry *next;
};

void test_register(struct test_entry *entry);

#define TEST_REGISTER(id, kind)                                                                    \
  TEST_CONSTRUCTOR(register_##id) {                                                                \
    static struct test_entry entry = {.name = #id, .line = __LINE__, .kind = test_##id};           \
    test_register(&entry);                                                                         \
  }

#ifdef _MSC_VER
#  pragma section(".CRT$XCU", read)
#  define TEST_CONSTRUCTOR(function)                                                               \
    static void function(void);                                                                    \
    __declspec(allocate(".CRT$XCU")) void (*function##_pointer)(void) = function;                  \
    static void function(void)
#  define TEST_UNUSED
#  define TEST_NORETURN __declspec(noreturn)
#else
#  define TEST_CONSTRUCTOR(function) __attribute__((constructor)) static void function(void)
#  define TEST_UNUSED __attribute__((unused))
#  define TEST_NORETURN __attribute__((noreturn))
#endif

#ifdef _WIN32
#  define TEST_PRINTF(string, first)
#else
#  define TEST_PRINTF(string, first) __attribute__((format(printf, string, first)))
#endif

#endif
