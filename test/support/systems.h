/* Which Unix a test meets. A manner of the kqueue emulation counts as its system. */
#ifndef TEST_SYSTEMS_H
#define TEST_SYSTEMS_H

#include <stdbool.h>

#if defined(TEST_ON_KQUEUE) && defined(__linux__)
#  include "emulation/kqueue/manner.h"
#  define on_macos() manner_is_macos()
#elif defined(__APPLE__)
#  define on_macos() true
#else
#  define on_macos() false
#endif

/** macOS or one of the BSDs. */
#ifdef TEST_ON_KQUEUE
#  define on_bsd() true
#else
#  define on_bsd() false
#endif

/** Both ends of a pipe() can be read and written. The emulation does not follow FreeBSD in this. */
#if defined(__FreeBSD__) || defined(__OpenBSD__) || defined(__sun)
#  define pipes_are_duplex() true
#else
#  define pipes_are_duplex() false
#endif

#endif
