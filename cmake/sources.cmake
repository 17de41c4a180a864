# Picks the files of this system: xuv_sources, and the xuv_internal_headers that declare them.
# A system takes its own folder whole, and the shared files that its list names.

set(xuv_shared_linux
  posix/affinity posix/clocks posix/semaphore posix/thread_clock posix/thread_name
  posix/descriptor_create posix/datagram_batch posix/source_membership
  posix/file_entry_type posix/file_sync posix/file_times
  posix/close_listed posix/launch posix/usage
  posix/pty_exit posix/pty_name posix/pty_output posix/terminal)

set(xuv_shared_except_linux
  posix/diagnostics posix/fs_shortcut posix/process posix/random posix/socket posix/thread_priority)

set(xuv_shared_darwin ${xuv_shared_except_linux}
  posix/close_listed posix/descendants posix/processors posix/suspend posix/thread_name
  bsd/socket_sharing posix/datagram_single posix/source_membership
  bsd/file_times bsd/file_volume posix/file_entry_type bsd/sysctl
  posix/pty_exit bsd/pty_output posix/pty_name posix/terminal)

set(xuv_shared_bsd ${xuv_shared_except_linux}
  posix/clocks posix/semaphore posix/thread_clock posix/thread_state
  bsd/socket_sharing posix/datagram_batch posix/descriptor_create
  posix/file_entry_type posix/file_sync
  bsd/directory_stream bsd/sysctl bsd/title posix/close_from posix/launch
  bsd/pty_output posix/terminal)

set(xuv_shared_freebsd ${xuv_shared_bsd} posix/affinity posix/suspend posix/thread_name
  posix/source_membership bsd/file_times bsd/file_volume posix/usage posix/pty_name)

set(xuv_shared_netbsd ${xuv_shared_bsd} posix/descendants posix/suspend_unknown posix/thread_name
  bsd/no_source_membership bsd/file_times posix/file_copy posix/file_volume posix/pty_exit)

set(xuv_shared_openbsd ${xuv_shared_bsd} posix/descendants posix/suspend
  posix/processors bsd/no_source_membership posix/file_copy posix/file_volume posix/usage
  posix/pty_exit posix/pty_name_locked)

set(xuv_shared_sunos ${xuv_shared_except_linux} posix/suspend_unknown
  posix/clocks posix/processors posix/semaphore posix/thread_name posix/thread_state
  posix/datagram_single posix/descriptor_create posix/source_membership
  posix/file_sync posix/file_times posix/file_volume
  posix/close_from posix/descendants posix/launch
  posix/pty_exit posix/pty_name_locked posix/pty_output)

file(GLOB_RECURSE xuv_internal_headers CONFIGURE_DEPENDS src/common/*.h src/${xuv_family}/*.h)

if(WIN32)
  file(GLOB_RECURSE xuv_sources CONFIGURE_DEPENDS src/common/*.c src/win/*.c)
  return()
endif()

set(xuv_shared posix/datagram posix/listing posix/search ${xuv_shared_${xuv_os}})
list(TRANSFORM xuv_shared REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/unix/\\0.c")

file(GLOB_RECURSE xuv_sources CONFIGURE_DEPENDS src/common/*.c)
file(GLOB xuv_unix_sources CONFIGURE_DEPENDS
  src/unix/*.c src/unix/net/*.c src/unix/fs/*.c src/unix/proc/*.c src/unix/system/*.c
  src/unix/poller/watcher.c src/unix/poller/${xuv_poller}*.c
  src/unix/notify/*.c src/unix/notify/${xuv_poller}/*.c
  src/unix/${xuv_os}/*.c src/unix/${xuv_os}/*/*.c)
list(APPEND xuv_sources ${xuv_unix_sources} ${xuv_shared})

# The emulation of kqueue has enough of macOS and the BSDs to run these parts of theirs too. It
# chooses the launcher and the rule for exits itself, at run time.
if(xuv_emulation AND xuv_poller STREQUAL "kqueue")
  list(FILTER xuv_sources EXCLUDE REGEX "/(descriptor_create|launch|pty_exit|pty_output|socket_sharing)\\.c$")
  foreach(part IN ITEMS bsd/pty_output bsd/socket_sharing darwin/descriptor_create
      darwin/directory_stream darwin/fsevents)
    list(APPEND xuv_sources "${PROJECT_SOURCE_DIR}/src/unix/${part}.c")
  endforeach()
endif()
