/* The system's hosts file. */
#ifndef XUV_WORK_HOSTS_FILE_H
#define XUV_WORK_HOSTS_FILE_H

#include "base/base.h"

enum {
  LONGEST_HOST_NAME = 255
};

/* Whether the file lists the ASCII `name`, but with no address of `family`. Otherwise `name`
 * is given the letter case that it has there, which musl's resolver needs. This blocks. */
bool hosts_file_rules_out(char *name, int family);

#endif
