# A toolchain for a system whose headers are not at hand: CMAKE_SYSTEM_NAME is OpenBSD or SunOS.
# The host's headers stand in for the standard ones, without their GNU extensions, and the folders
# here declare the rest. That finds slips and missing files. It says nothing of layouts.

string(TOLOWER "${CMAKE_SYSTEM_NAME}" system)
if(system STREQUAL "openbsd")
  set(macro __OpenBSD__)
  set(poller kqueue)
else()
  set(macro __sun)
  set(poller ports)
endif()

set(here "${CMAKE_CURRENT_LIST_DIR}")
set(CMAKE_C_FLAGS_INIT "-U__linux__ -U__linux -Ulinux -D${macro} -D_DEFAULT_SOURCE \
  -I'${here}/${system}' -I'${here}/${poller}' -I'${here}/common' -include declarations.h")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
