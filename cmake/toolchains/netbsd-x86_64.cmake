# 64-bit x86 NetBSD, compiled and linked with zig.

set(CMAKE_SYSTEM_NAME NetBSD)
set(CMAKE_SYSTEM_PROCESSOR amd64)
set(zig_target x86_64-netbsd)
include("${CMAKE_CURRENT_LIST_DIR}/zig/toolchain.cmake")
