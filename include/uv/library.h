/* The library as a whole: its version, its allocator and its shutdown. */
#ifndef UV_LIBRARY_H
#define UV_LIBRARY_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The UV_VERSION_HEX of the library that is running. */
UV_EXTERN unsigned int uv_version(void);

/** The same version as text, such as "1.52.1". */
UV_EXTERN const char *uv_version_string(void);

/** Stands in for malloc(). */
typedef void *(*uv_malloc_func)(size_t size);

/** Stands in for realloc(). */
typedef void *(*uv_realloc_func)(void *ptr, size_t size);

/** Stands in for calloc(). */
typedef void *(*uv_calloc_func)(size_t count, size_t size);

/** Stands in for free(). */
typedef void (*uv_free_func)(void *ptr);

/** Makes the library allocate through these functions, which must be thread-safe. Call it before
 *  anything else, or when nothing is allocated.
 *  @return 0, or UV_EINVAL if any is NULL. */
UV_EXTERN int uv_replace_allocator(uv_malloc_func malloc_func, uv_realloc_func realloc_func,
                                   uv_calloc_func calloc_func, uv_free_func free_func);

/** Stops the thread pool and releases global state, as happens by itself at exit. Call nothing
 *  in the library afterwards. */
UV_EXTERN void uv_library_shutdown(void);

/** A buffer that refers to `len` bytes at `base`. Nothing is copied. */
UV_EXTERN uv_buf_t uv_buf_init(char *base, unsigned int len);

#ifdef __cplusplus
}
#endif

#endif
