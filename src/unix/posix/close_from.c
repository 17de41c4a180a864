/* Closing all descriptors, where the C library can. */
#include "proc/keeper.h"
#include "unix.h"

void descriptors_close_from(int first) {
  (void)closefrom(first);
}
