/* From illumos's streamio(4I). */
#ifndef DECLARED_STROPTS_H
#define DECLARED_STROPTS_H

#include <sys/ioctl.h>

#define I_PUSH 1
#define I_FIND 2

#endif
