/* The test harness, on Check. It supplies main():
 *
 *   program          runs every test, each in a process and a scratch folder of its own
 *   program NAME     runs one test in this process, which suits a debugger; 77 is a skip
 *   program --list   prints the names
 *
 * TEST_TIMEOUT is the seconds a test may take; TEST_EMULATOR is the command, if any, that runs
 * programs of this target. */
#ifndef TEST_H
#define TEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "register.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Tests */

/** A test with a fresh `uv_loop_t *loop`, which it must leave without handles: see close_all(). */
#define TEST(name)                                                                                 \
  static void test_##name(uv_loop_t *loop);                                                        \
  TEST_REGISTER(name, with_loop)                                                                   \
  static void test_##name(uv_loop_t *loop TEST_UNUSED)

/** A test before which the library has not been called. */
#define TEST_BARE(name)                                                                            \
  static void test_##name(void);                                                                   \
  TEST_REGISTER(name, bare)                                                                        \
  static void test_##name(void)

/** The main() of a child process: `argv` holds its `argc` arguments, with no program name. */
#define CHILD(name)                                                                                \
  static int test_##name(int argc, char **argv);                                                   \
  TEST_REGISTER(name, child)                                                                       \
  static int test_##name(int argc TEST_UNUSED, char **argv TEST_UNUSED)

/** The argument vector that runs CHILD(name); its first word is the file to execute. The list of
 *  arguments ends with NULL. Valid until the next call. */
char **child_command(const char *name, ...);

/** The absolute path of this program. */
const char *test_program(void);

/** The absolute path of the test's scratch folder, which is also its working directory. */
const char *test_folder(void);

/** The loop of the running TEST. */
uv_loop_t *test_loop(void);

/** If a program sets this, it supplies the loop of each TEST: see test/simulated. */
extern void (*test_simulator)(void (*run)(uv_loop_t *loop));

/** Ends a test that needs a socket of the OS, if it has none. */
#define NEEDS_OS_SOCKETS() SKIP_IF(test_simulator, "a simulated socket is not one of the OS")

/** Closes every handle of `loop` that is still open, and runs it until it ends. */
void close_all(uv_loop_t *loop);

/** uv_close() for a handle of any type. */
#define CLOSE(handle, cb) uv_close((uv_handle_t *)(handle), cb)
#define HANDLE_OF(handle) ((uv_handle_t *)(handle))
#define STREAM_OF(handle) ((uv_stream_t *)(handle))

/** Iterates `loop`, which must stay alive, until `condition` holds. */
#define RUN_UNTIL(loop, condition)                                                                 \
  while (!(condition))                                                                             \
  (uv_run(loop, UV_RUN_ONCE) || (condition) ? (void)0                                              \
                                            : FAIL("the loop ended before %s", #condition))

/* Skipping, on a test's main thread. A stage fails unless test/skips.txt lists the reason for its
 * platform. The condition asks the system, never the library, whose failure it would hide. */

TEST_NORETURN void test_skip(const char *reason);
bool test_skip_part(const char *reason);

/** These end the test. */
#define SKIP(reason) test_skip(reason)
#define SKIP_IF(condition, reason) ((condition) ? test_skip(reason) : (void)0)

/** Gives `condition`. If that holds the test goes on, and is reported as skipped. */
#define SKIP_PART_IF(condition, reason) ((condition) && test_skip_part(reason))

/** What follows differs from libuv on purpose; docs/compatibility.md lists each `key`. */
#define DIFFERS(key) SKIP_IF(on_libuv(), "differs from libuv on purpose: " key)

bool on_libuv(void);
bool on_windows(void);
bool under_wine(void);
bool under_qemu(void);
bool under_asan(void);
bool under_tsan(void);
bool under_sanitizer(void);
bool as_root(void);

/* Assertions. They work on any thread and in a CHILD, and allocate nothing while they hold. */

#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define EXPECT(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define EXPECT_OK(call) EXPECT_ERROR(call, 0)
#define EXPECT_ERROR(call, error) expect_status(__FILE__, __LINE__, #call, (int64_t)(call), error)
#define EXPECT_EQ(actual, expected) EXPECT_ORDER(actual, ORDER_EQUAL, expected)
#define EXPECT_NE(actual, other) EXPECT_ORDER(actual, ORDER_LESS | ORDER_GREATER, other)
#define EXPECT_LT(actual, limit) EXPECT_ORDER(actual, ORDER_LESS, limit)
#define EXPECT_LE(actual, limit) EXPECT_ORDER(actual, ORDER_LESS | ORDER_EQUAL, limit)
#define EXPECT_GT(actual, limit) EXPECT_ORDER(actual, ORDER_GREATER, limit)
#define EXPECT_GE(actual, limit) EXPECT_ORDER(actual, ORDER_GREATER | ORDER_EQUAL, limit)
#define EXPECT_STR(actual, expected) expect_string(__FILE__, __LINE__, #actual, actual, expected)
#define EXPECT_MEM(actual, expected, size) EXPECT(memcmp(actual, expected, size) == 0)

/* The event log, for asserting the order of callbacks. It belongs to one thread at a time. */

/** Appends an event; events are separated by a space. */
void note(const char *format, ...) TEST_PRINTF(1, 2);

/** The events noted since the last EXPECT_NOTES. */
const char *notes(void);

/** Asserts the whole log, then empties it. */
#define EXPECT_NOTES(expected) expect_notes(__FILE__, __LINE__, expected)

/** "ok" for 0, a name such as "EPIPE" for an error, else the number. Valid until the next call. */
const char *status_name(int64_t status);

/* What the macros above expand to. */

enum {
  ORDER_LESS = 1,
  ORDER_EQUAL = 2,
  ORDER_GREATER = 4
};
#define EXPECT_ORDER(left, order, right)                                                           \
  expect_order(__FILE__, __LINE__, #left, (int64_t)(left), order, (int64_t)(right))

TEST_NORETURN void test_fail(const char *file, int line, const char *format, ...) TEST_PRINTF(3, 4);
void expect_status(const char *file, int line, const char *text, int64_t actual, int expected);
void expect_order(const char *file, int line, const char *text, int64_t left, int order,
                  int64_t right);
void expect_string(const char *file, int line, const char *text, const char *actual,
                   const char *expected);
void expect_notes(const char *file, int line, const char *expected);

#endif
