/* What illumos's manuals add to the standard headers. The values of constants are placeholders. */
#ifndef DECLARED_SUNOS_H
#define DECLARED_SUNOS_H

#include "shared.h"

#define POLLRDHUP 0x4000
#define RUSAGE_LWP 1


#endif
