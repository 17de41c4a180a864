/* A Linux test's own view of the system. Each of these skips the test if the kernel refuses. */
#ifndef TEST_NAMESPACES_H
#define TEST_NAMESPACES_H

#include "test.h"

/** Gives the process, which must have one thread, its own mounts and a network that has only a
 *  loopback interface. */
void enter_namespaces(void);

/** After that: makes the file at `path` hold `text`, for this process and its children only. */
void overlay_file(const char *path, const char *text);

#endif
