# Uses zig, which carries the headers of other systems, as the compiler for ${zig_target}.

set(CMAKE_C_COMPILER "${CMAKE_CURRENT_LIST_DIR}/cc" -target ${zig_target})
set(CMAKE_AR "${CMAKE_CURRENT_LIST_DIR}/ar" CACHE FILEPATH "Archiver")
set(CMAKE_RANLIB "${CMAKE_CURRENT_LIST_DIR}/ranlib" CACHE FILEPATH "Archive indexer")
# zig turns this sanitizer on by itself in unoptimised code.
set(CMAKE_C_FLAGS_INIT -fno-sanitize=undefined)

# Nothing installed for this machine suits the target.
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
set(CMAKE_INSTALL_NAME_TOOL true CACHE FILEPATH "Only an install would run it")
