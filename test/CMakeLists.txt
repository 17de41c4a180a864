# Each C file of a suite is one Check program: api/timer.c is the target api_timer, built as
# test/api_timer and run by ctest as api/timer.

find_package(PkgConfig REQUIRED)
pkg_check_modules(CHECK REQUIRED check)

# Lists the C files in test/<folder> that are for this system.
function(xuv_glob_tests result folder)
  file(GLOB files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/test/${folder}/*.c")
  xuv_keep_for_this_system(files)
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
    set_tests_properties(${suite}/${name} PROPERTIES LABELS ${suite} TIMEOUT 120)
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
if(XUV_SANITIZE MATCHES "thread")
  target_sources(test_support INTERFACE support/tsan/first_wait.c)
endif()

xuv_add_suite(api)
xuv_add_suite(dropin xuv::dropin_static)
if(XUV_ORACLE)
  add_subdirectory(model)
  return()
endif()

# The file tests again, on each of the paths that the defaults mostly pass by.
if(xuv_poller STREQUAL "epoll")
  xuv_glob_tests(files api)
  list(FILTER files INCLUDE REGEX "/fs_[^/]*$")
  list(FILTER files EXCLUDE REGEX "/fs_event[^/]*$")
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    add_test(NAME pool/${name} COMMAND api_${name})
    add_test(NAME ring/${name} COMMAND api_${name})
    set_tests_properties(pool/${name} PROPERTIES TIMEOUT 120 ENVIRONMENT XUV_INLINE_FS=0)
    set_tests_properties(ring/${name} PROPERTIES TIMEOUT 120 ENVIRONMENT "XUV_INLINE_FS=0;XUV_IO_URING=1")
  endforeach()
endif()

xuv_add_suite(ext)
# The tests of streams again, with TCP on io_uring.
if(xuv_poller STREQUAL "epoll")
  foreach(name IN ITEMS api_tcp api_stream api_stream_unix api_stream_shared_unix api_loop_unix
      ext_stream ext_stream_contract ext_stream_model ext_pump ext_timeouts)
    add_test(NAME ring/${name} COMMAND ${name})
    set_tests_properties(ring/${name} PROPERTIES TIMEOUT 120 ENVIRONMENT XUV_IO_URING=1)
  endforeach()
endif()

xuv_add_suite(unit xuv_internals)
if(NOT WIN32) # These parts of the Windows back end call no OS, so every build tests them.
  target_sources(unit_command_line PRIVATE ../src/win/proc/command_line.c)
  target_sources(unit_screen_text PRIVATE ../src/win/console/screen_text.c)
endif()
target_include_directories(unit_command_line PRIVATE ../src)
target_include_directories(unit_screen_text PRIVATE ../src)
xuv_add_suite(seam xuv_internals)
if(xuv_emulation AND xuv_poller STREQUAL "kqueue")
  xuv_add_suite(manners xuv_internals)
endif()
if(xuv_os STREQUAL "linux")
  add_subdirectory(fault)
  add_subdirectory(emulation/old_linux)
elseif(WIN32)
  add_subdirectory(fault/win)
  add_dependencies(ext_library_win xuv)
endif()
foreach(folder IN ITEMS abi model fuzz soak examples)
  add_subdirectory(${folder})
endforeach()
