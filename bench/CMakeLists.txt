# The benchmarks, a project of their own: they are built against libuv, and bench/run chooses the
# library when it starts them. CMAKE_PREFIX_PATH names libuv's prefix.
cmake_minimum_required(VERSION 3.21)
project(xuv_bench C)

set(CMAKE_C_STANDARD 11)
add_compile_options(-Wall -Wextra)
add_compile_definitions(_GNU_SOURCE)
find_package(Threads REQUIRED)
find_library(LIBUV uv REQUIRED)
find_path(LIBUV_INCLUDE uv.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS common/*.c)
add_library(common STATIC ${sources})
target_include_directories(common PUBLIC common)

function(add_uv_program name pattern)
  file(GLOB sources CONFIGURE_DEPENDS ${pattern})
  add_executable(${name} ${sources})
  target_include_directories(${name} SYSTEM PRIVATE ${LIBUV_INCLUDE})
  target_link_libraries(${name} PRIVATE ${ARGN} ${LIBUV} Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

add_uv_program(on_uv uv/*.c common)
add_uv_program(file_server ../examples/file_server/*.c)

foreach(peer ev event epoll)
  add_executable(on_${peer} peers/workloads.c peers/${peer}.c)
  target_link_libraries(on_${peer} PRIVATE common)
endforeach()
foreach(peer ev event)
  target_sources(on_${peer} PRIVATE peers/timers.c)
  target_compile_definitions(on_${peer} PRIVATE HAS_TIMERS)
endforeach()
target_link_libraries(on_ev PRIVATE ev)
target_link_libraries(on_event PRIVATE event_core)
