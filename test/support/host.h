/* What the harness needs from the system. It does not rely on the library under test for this. */
#ifndef TEST_HOST_H
#define TEST_HOST_H

#include <stdbool.h>
#include <stddef.h>

enum {
  HOST_PATH_SIZE = 4096
};

/* Stores the absolute path of this program, given the name it was started by. */
bool host_find_program(const char *name, char path[HOST_PATH_SIZE]);

/* Makes an empty temporary folder, and stores its absolute path. */
bool host_make_folder(char path[HOST_PATH_SIZE]);

bool host_enter_folder(const char *path);

/* Removes a folder with all it holds. */
void host_remove_folder(const char *path);

/* Zeroed memory that is shared with any process forked later, or NULL. It is never freed. */
void *host_shared_memory(size_t size);

/* Makes a test's process like a fresh one. Where Check cannot, ends it after `timeout` seconds. */
void host_prepare_process(int timeout);

/* Where Check cannot fork: runs `program name`, and gives its exit status. */
int host_run_alone(const char *program, const char *name);

#endif
