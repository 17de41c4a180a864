/* A console of the test's own, to type at and look at. */
#ifndef TEST_CONSOLE_WIN_H
#define TEST_CONSOLE_WIN_H

#include "test.h"

struct test_console {
  HANDLE input;
  HANDLE screen;
};

/** Leaves the console that the test was started from, if any, for a new one. */
struct test_console enter_new_console(void);

/** Changes the width of the screen to another, and gives that. */
int resize_console(struct test_console console);

#endif
