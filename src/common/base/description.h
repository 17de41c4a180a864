/* What a handle or request is doing, in words, for diagnostics. */
#ifndef XUV_BASE_DESCRIPTION_H
#define XUV_BASE_DESCRIPTION_H

#include "base/base.h"

enum {
  DETAIL_SIZE = 1024
};

struct description {
  const char *type;
  any_function callback;    /* or NULL */
  char detail[DETAIL_SIZE]; /* ends in "..." if it had to be cut */
};

/* These add to the detail, after a space. */
void description_add(struct description *description, const char *format, ...);
void description_add_address(struct description *description, const char *label,
                             const void *address);

#endif
