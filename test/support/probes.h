/* What this machine and account can do, found out without the library: for deciding on a skip. */
#ifndef TEST_PROBES_H
#define TEST_PROBES_H

#include <stdbool.h>

bool has_account(void);
bool can_load_libraries(void);
bool can_make_symbolic_links(void);
bool can_balance_ports(void);
bool has_source_multicast(void);

/** The process's niceness, from -20 to 19. */
int niceness(void);

#endif
