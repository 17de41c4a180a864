cmake_minimum_required(VERSION 3.21)
project(xuv
  VERSION 0.1.0
  DESCRIPTION "Asynchronous I/O and event loop with libuv's API and ABI"
  LANGUAGES C)

include(cmake/options.cmake)
include(cmake/platform.cmake)

if(XUV_ORACLE)
  include(cmake/oracle.cmake)
else()
  include(cmake/sources.cmake)
  include(cmake/library.cmake)
  if(UNIX AND PROJECT_IS_TOP_LEVEL)
    include(cmake/julia.cmake)
  endif()
  if(XUV_INSTALL)
    include(cmake/install.cmake)
  endif()
endif()

# As a subproject, xuv is its libraries and nothing else.
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/development.cmake)
  include(cmake/cpack.cmake)
endif()
