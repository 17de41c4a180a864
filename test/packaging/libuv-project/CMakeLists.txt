# Finds libuv in each of the three ways that CMake projects do.

cmake_minimum_required(VERSION 3.21)
project(user C)

find_package(libuv 1.44 CONFIG REQUIRED)
add_executable(by_config main.c)
target_link_libraries(by_config PRIVATE libuv::uv)
add_executable(by_config_static main.c)
target_link_libraries(by_config_static PRIVATE libuv::uv_a)

find_path(UV_INCLUDE uv.h REQUIRED)
find_library(UV_LIBRARY uv REQUIRED)
add_executable(by_search main.c)
target_include_directories(by_search PRIVATE "${UV_INCLUDE}")
target_link_libraries(by_search PRIVATE "${UV_LIBRARY}")

find_package(PkgConfig REQUIRED)
pkg_check_modules(PC_UV REQUIRED IMPORTED_TARGET libuv>=1.44)
add_executable(by_pkgconfig main.c)
target_link_libraries(by_pkgconfig PRIVATE PkgConfig::PC_UV)
