/* Stands a function of the test's in for one of Windows, to make it fail, or to imitate what
 * Windows is documented to do and Wine does not. The library is linked statically, so its calls see
 * it. */
#ifndef TEST_IMPORTS_WIN_H
#define TEST_IMPORTS_WIN_H

#include "test.h"

typedef void (*any_import)(void);

/** Sends this program's calls of `name` to `replacement`, and gives the function that had them. */
any_import replace_import(const char *name, any_import replacement);

/** Declares `real_NAME`, and begins the definition of the function that REPLACE(NAME) puts in. */
#define REPLACEMENT(result, name, ...)                                                             \
  static result(WINAPI *real_##name)(__VA_ARGS__);                                                 \
  static result WINAPI replacement_##name(__VA_ARGS__)

#define REPLACE(name)                                                                              \
  memcpy((void *)&real_##name,                                                                     \
         &(any_import){replace_import(#name, (any_import)replacement_##name)}, sizeof(any_import))

#endif
