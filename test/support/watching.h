/* For tests of file watching: a watch that records its events, and changes to make. */
#ifndef TEST_WATCHING_H
#define TEST_WATCHING_H

#include "test.h"

struct watch {
  uv_fs_event_t handle;
  unsigned calls;
  unsigned losses;  /* calls with no name and no error */
  int error;        /* the last one */
  int events;       /* all that were reported */
  char names[8192]; /* those reported, as "|one|two|", for as long as they fit */
};

/** Prepares `watch` on the test's loop, and gives the result of starting it. */
int watch_start(struct watch *watch, const char *path, unsigned flags);

bool watch_saw(const struct watch *watch, const char *name);

/** Runs the loop until `name` is reported. */
void watch_await(struct watch *watch, const char *name);

void watch_forget(struct watch *watch);

/** Whether a directory's watch says which entry has changed. */
bool watches_name_entries(void);
bool watches_use_inotify(void);

/** Adds a line to a file, which is made if need be. */
void append_line(const char *path);
void create_directory(const char *path);
void move_entry(const char *from, const char *to);

#endif
