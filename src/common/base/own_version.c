/* xuv's own version. The build defines XUV_VERSION. */
#include <stdlib.h>

#include "xuv.h"

const char *xuv_version_string(void) {
  return XUV_VERSION;
}

unsigned int xuv_version(void) {
  unsigned packed = 0;
  for (const char *part = XUV_VERSION; part;) {
    char *end;
    packed = packed << 8 | (unsigned)strtoul(part, &end, 10);
    part = *end == '.' ? end + 1 : NULL;
  }
  return packed;
}
