/* illumos, like OpenBSD, cannot be relied on to have ptsname_r(). */
#include "openbsd/pty_name.c" /* NOLINT(bugprone-suspicious-include) */
