/* Putting a name to a function, for people to read. */
#ifndef XUV_SEAM_SYMBOL_H
#define XUV_SEAM_SYMBOL_H

#include "base/base.h"

/* Writes the function's symbol or, failing that, "module+0xoffset" or its address, cut to fit.
 * On Linux any address inside the function will do. It may read files, and take milliseconds. Safe
 * on any thread. */
void symbol_name(any_function function, char *name, size_t size);

#endif
