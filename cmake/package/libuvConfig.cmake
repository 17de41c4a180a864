# Answers find_package(libuv) with xuv, under the names of libuv's targets.

include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/xuv/xuvConfig.cmake")

if(NOT TARGET libuv::uv)
  add_library(libuv::uv ALIAS xuv::dropin)
  add_library(libuv::uv_a ALIAS xuv::dropin_static)
endif()
