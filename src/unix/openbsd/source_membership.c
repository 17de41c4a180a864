/* OpenBSD, like NetBSD, has no source-specific multicast. */
#include "netbsd/source_membership.c" /* NOLINT(bugprone-suspicious-include) */
