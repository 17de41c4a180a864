/* The thread sanitizer can lose a signal that arrives as a thread enters its first blocking call.
 * Linked into a program, this gets that call over with before any signal is expected. */
#include <poll.h>
#include <stddef.h>

__attribute__((constructor)) static void wait_once(void) {
  (void)poll(NULL, 0, 0);
}
