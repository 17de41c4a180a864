# macOS on Apple silicon, compiled and linked with zig.

set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 22)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(zig_target aarch64-macos)
include("${CMAKE_CURRENT_LIST_DIR}/zig/toolchain.cmake")
