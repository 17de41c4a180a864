/* What macOS adds to fcntl(). */
#ifndef EMULATION_FCNTL_H
#define EMULATION_FCNTL_H

#pragma GCC system_header
#include_next <fcntl.h>

#define F_GETPATH 50

int emulated_get_path(int fd, ...);
#define fcntl(fd, command, ...)                                                                    \
  ((command) == F_GETPATH ? emulated_get_path(fd, ##__VA_ARGS__)                                   \
                          : fcntl(fd, command, ##__VA_ARGS__))

#endif
