/* illumos, like macOS, moves one datagram at a time. */
#include "darwin/datagram_batch.c" /* NOLINT(bugprone-suspicious-include) */
