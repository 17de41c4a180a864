/* Loading shared libraries. */
#ifndef UV_DL_H
#define UV_DL_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Loads a library by its UTF-8 name. Call uv_dlclose() even if this fails.
 *  @return 0, or -1 with the reason in uv_dlerror(). */
UV_EXTERN int uv_dlopen(const char *filename, uv_lib_t *lib);

/** Finds a symbol, whose address may be NULL.
 *  @return 0, or -1 with the reason in uv_dlerror(). */
UV_EXTERN int uv_dlsym(uv_lib_t *lib, const char *name, void **ptr);

/** Why the last call on `lib` failed. The text lasts until the next call on it. */
UV_EXTERN const char *uv_dlerror(const uv_lib_t *lib);

/** Unloads the library and frees its error text. */
UV_EXTERN void uv_dlclose(uv_lib_t *lib);

#ifdef __cplusplus
}
#endif

#endif
