# Each C file of a suite is one Check program: api/timer.c is the target api_timer, built as
# test/api_timer and run by ctest as api/timer.

find_package(PkgConfig REQUIRED)
pkg_check_modules(CHECK REQUIRED check)

# Lists a folder's C files, less those that a suffix (_unix, _linux, _win) keeps for other systems.
function(xuv_glob_tests result folder)
  file(GLOB files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/test/${folder}/*.c")
  if(WIN32)
    list(FILTER files EXCLUDE REGEX "_(unix|linux)\\.c$")
  elseif(xuv_os STREQUAL "linux")
    list(FILTER files EXCLUDE REGEX "_win\\.c$")
  else()
    list(FILTER files EXCLUDE REGEX "_(win|linux)\\.c$")
  endif()
  set(${result} "${files}" PARENT_SCOPE)
endfunction()

# Makes a test of each file in test/<suite>, linked with the harness and the libraries in ARGN.
function(xuv_add_suite suite)
  xuv_glob_tests(files ${suite})
  add_custom_target(${suite}_tests)
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    add_executable(${suite}_${name} "${file}")
    target_link_libraries(${suite}_${name} PRIVATE ${ARGN} test_support)
    set_target_properties(${suite}_${name} PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test")
    add_dependencies(${suite}_tests ${suite}_${name})
    add_test(NAME ${suite}/${name} COMMAND ${suite}_${name})
    set_tests_properties(${suite}/${name} PROPERTIES LABELS ${suite} TIMEOUT 180)
  endforeach()
endfunction()

xuv_glob_tests(support_sources support)
string(TOUPPER ${xuv_poller} poller)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . support)
target_compile_definitions(test_support PUBLIC TEST_ON_${poller})
target_link_libraries(test_support PUBLIC xuv::static ${CHECK_LDFLAGS} pthread)
target_include_directories(test_support SYSTEM PUBLIC ${CHECK_INCLUDE_DIRS})
if(NOT MSVC)
  # Check's assertion macros pass a trailing NULL and may be given no message.
  target_compile_options(test_support PUBLIC -fno-strict-aliasing -Wno-format-extra-args
    $<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-gnu-zero-variadic-macro-arguments>)
endif()

xuv_add_suite(api)
if(XUV_ORACLE)
  return()
endif()

xuv_add_suite(ext)
xuv_add_suite(unit xuv_internals)
xuv_add_suite(seam xuv_internals)
if(xuv_os STREQUAL "linux")
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/fault/CMakeLists.txt")
    add_subdirectory(fault)
  else()
    xuv_add_suite(fault)
  endif()
endif()
xuv_add_folders(abi model fuzz soak examples programs packaging)
