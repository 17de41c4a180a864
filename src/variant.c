/* The one file that is compiled apart for libxuv and for the drop-in. */
#include "work/workers.h"

bool library_is_dropin(void) {
  return XUV_IS_DROPIN;
}
