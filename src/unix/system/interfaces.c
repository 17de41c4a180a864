/* Network interfaces and their addresses. */
#include "seam/os.h"

#include <net/if.h>

unsigned os_interface_index(const char *name) {
  return if_nametoindex(name);
}
