/* What macOS adds to posix_spawn(), so that its launcher runs here too. */
#ifndef EMULATION_SPAWN_H
#define EMULATION_SPAWN_H

#pragma GCC system_header
#include_next <spawn.h>

#define POSIX_SPAWN_CLOEXEC_DEFAULT 0x4000

#define posix_spawn_file_actions_addinherit_np(actions, fd)                                        \
  posix_spawn_file_actions_adddup2(actions, fd, fd)

#endif
