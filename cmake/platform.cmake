# What each system needs. Sets:
#   xuv_os, xuv_family   its folder in src/unix, and "unix" or "win"
#   xuv_poller           its poller; xuv_emulation is that poller's stand-in when the kernel lacks it
#   xuv_definitions      the feature-test macros that expose its whole C library
#   xuv_system_libraries what a program that links xuv statically must link too

string(TOLOWER "${CMAKE_SYSTEM_NAME}" xuv_os)
set(xuv_family unix)
set(xuv_poller kqueue)
set(xuv_emulation "")
set(xuv_definitions _FILE_OFFSET_BITS=64)
set(xuv_system_libraries pthread)

if(WIN32)
  set(xuv_family win)
  set(xuv_poller iocp)
  set(xuv_definitions WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00 NTDDI_VERSION=0x0A000006
    _CRT_SECURE_NO_WARNINGS _CRT_NONSTDC_NO_WARNINGS)
  set(xuv_system_libraries
    advapi32 bcrypt iphlpapi ntdll ole32 psapi shell32 synchronization user32 userenv ws2_32)
elseif(xuv_os STREQUAL "linux")
  set(xuv_poller epoll)
  list(APPEND xuv_definitions _GNU_SOURCE)
  list(APPEND xuv_system_libraries dl)
elseif(xuv_os STREQUAL "darwin")
  list(APPEND xuv_definitions _DARWIN_C_SOURCE _DARWIN_UNLIMITED_SELECT)
elseif(xuv_os STREQUAL "netbsd")
  list(APPEND xuv_definitions _NETBSD_SOURCE)
elseif(xuv_os STREQUAL "sunos")
  set(xuv_poller ports)
  list(APPEND xuv_definitions __EXTENSIONS__ _XOPEN_SOURCE=700 _REENTRANT)
  list(APPEND xuv_system_libraries kstat nsl sendfile socket)
elseif(NOT xuv_os MATCHES "^(freebsd|openbsd)$")
  message(FATAL_ERROR "xuv has no back end for ${CMAKE_SYSTEM_NAME}")
endif()

string(TOLOWER "${XUV_POLLER}" xuv_chosen_poller)
if(xuv_chosen_poller AND NOT xuv_chosen_poller STREQUAL xuv_poller)
  if(NOT xuv_os STREQUAL "linux" OR NOT xuv_chosen_poller MATCHES "^(kqueue|ports)$")
    message(FATAL_ERROR "XUV_POLLER=${XUV_POLLER} is not available: ${CMAKE_SYSTEM_NAME} uses "
      "${xuv_poller}, and only Linux can emulate kqueue or ports")
  endif()
  set(xuv_poller ${xuv_chosen_poller})
  set(xuv_emulation "${PROJECT_SOURCE_DIR}/test/emulation/${xuv_poller}")
endif()
