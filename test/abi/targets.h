/* Picks the compiler's target out of a row of the tables:
 *
 *   BY_MODEL(64-bit Unix, 32-bit x86 Linux, Windows)
 *   BY_SYSTEM(Linux, Windows, macOS, FreeBSD, NetBSD)
 *   BY_TARGET(Linux x86-64, Linux arm64, Linux x86, musl x86-64, Windows, macOS, FreeBSD, NetBSD)
 *
 * BY_TARGET stays undefined on a target whose layouts are not known. */
#ifndef TEST_ABI_TARGETS_H
#define TEST_ABI_TARGETS_H

#include <stdio.h> /* for __GLIBC__ */

#if defined(__linux__) && defined(__GLIBC__) && defined(__x86_64__) && defined(__LP64__)
#  define BY_TARGET(a, b, c, d, e, f, g, h) (a)
#elif defined(__linux__) && defined(__GLIBC__) && defined(__aarch64__)
#  define BY_TARGET(a, b, c, d, e, f, g, h) (b)
#elif defined(__linux__) && defined(__GLIBC__) && defined(__i386__)
#  define BY_TARGET(a, b, c, d, e, f, g, h) (c)
#elif defined(__linux__) && defined(__x86_64__) && defined(__LP64__)
#  define BY_TARGET(a, b, c, d, e, f, g, h) (d)
#elif defined(_WIN64)
#  define BY_TARGET(a, b, c, d, e, f, g, h) (e)
#elif defined(__APPLE__) && defined(__aarch64__)
#  define BY_TARGET(a, b, c, d, e, f, g, h) (f)
#elif defined(__FreeBSD__) && defined(__x86_64__)
#  define BY_TARGET(a, b, c, d, e, f, g, h) (g)
#elif defined(__NetBSD__) && defined(__x86_64__)
#  define BY_TARGET(a, b, c, d, e, f, g, h) (h)
#endif

#define BY_MODEL(a, b, c) BY_TARGET(a, a, b, a, c, a, a, a)
#define BY_SYSTEM(a, b, c, d, e) BY_TARGET(a, a, a, a, b, c, d, e)

#endif
