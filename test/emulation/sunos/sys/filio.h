/* illumos defines FIONREAD here, and the host's C library in sys/ioctl.h. */
#include <sys/ioctl.h>
