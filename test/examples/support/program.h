/* An example program under test. */
#ifndef TEST_EXAMPLES_PROGRAM_H
#define TEST_EXAMPLES_PROGRAM_H

#include "job.h"

/** The argument vector that runs the example `name`. The list of arguments ends with NULL. Valid
 *  until the next call of this or of child_command(). */
char **example_command(const char *name, ...);

/** Runs an example that must succeed, and gives its output with Unix line ends. */
const char *example_output(char **command);

/** Runs an example that must exit with `status` and have `message` in its error output. */
void expect_complaint(char **command, int status, const char *message);

/** Waits until the job has printed `text` `count` times. */
void await_output(struct job *job, const char *text, int count);

/** Starts a server, and gives the port that ends its first line. */
int server_start(struct job *job, char **command);

/** Ends a server that must still be running. */
void server_stop(struct job *job);

#define EXPECT_WITHIN(text, part)                                                                  \
  (strstr(text, part) ? (void)0 : FAIL("\"%s\" is not within \"%.900s\"", part, text))

void write_file(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
void make_folder(const char *path);

#endif
