# Everything that can be set from the command line.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release or RelWithDebInfo" FORCE)
  endif()
  option(BUILD_TESTING "Build the tests, which need Check" ON)
  option(XUV_EXAMPLES "Build the examples" ON)
  option(XUV_JULIA "Build and install the library for Julia too, on 64-bit Unix" OFF)
  option(XUV_STRICT "Make warnings errors" OFF)
  option(XUV_ASSERTIONS "Abort if an invariant of xuv's own is broken; for tests only" OFF)
  set(XUV_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")
  set(XUV_ORACLE "" CACHE PATH "Prefix of a libuv to run test/api on, in place of building xuv")
endif()

option(XUV_INSTALL "Add xuv's install rules" ${PROJECT_IS_TOP_LEVEL})
set(XUV_POLLER "" CACHE STRING "epoll, kqueue or ports; empty for the system's own")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(MSVC)
    add_compile_options(/W3 $<$<BOOL:${XUV_STRICT}>:/WX>)
  else()
    add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wvla -Wundef -Wformat=2
      -Wno-format-nonliteral
      "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
      $<$<BOOL:${XUV_STRICT}>:-Werror>)
  endif()
  if(XUV_SANITIZE)
    add_compile_options(-fsanitize=${XUV_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${XUV_SANITIZE})
  endif()
endif()
