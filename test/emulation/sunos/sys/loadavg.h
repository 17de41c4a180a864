/* illumos declares getloadavg(3C) here, and the host's C library in stdlib.h. */
#include <stdlib.h>
