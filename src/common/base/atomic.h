/* The one place that brings in atomics: C11's, which MSVC has under /experimental:c11atomics.
 * Operations are sequentially consistent unless they are spelled out as relaxed. */
#ifndef XUV_BASE_ATOMIC_H
#define XUV_BASE_ATOMIC_H

#include <stdatomic.h>

#ifdef _MSC_VER
#  include <intrin.h>
#endif

#define CACHE_LINE 64

#define atomic_load_relaxed(object) atomic_load_explicit(object, memory_order_relaxed)
#define atomic_store_relaxed(object, value)                                                        \
  atomic_store_explicit(object, value, memory_order_relaxed)

/* Tells the processor that this is one turn of a busy wait. */
static inline void cpu_relax(void) {
#if defined(_MSC_VER) && defined(_M_ARM64)
  __yield();
#elif defined(_MSC_VER)
  _mm_pause();
#elif defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

#endif
