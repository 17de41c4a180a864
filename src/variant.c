/* The one file that is compiled apart for libxuv and for the drop-in. */
#include "base/variant.h"

bool library_is_dropin(void) {
  return XUV_IS_DROPIN;
}
