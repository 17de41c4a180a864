# The tests that reach a newer system call, again without those calls: enosys/* and eperm/*.

if(NOT xuv_poller STREQUAL "epoll" OR CMAKE_CROSSCOMPILING_EMULATOR)
  return()
endif()

add_executable(old_linux main.c)

foreach(suite IN ITEMS api ext)
  xuv_glob_tests(files ${suite})
  list(FILTER files INCLUDE
    REGEX "/(fs_file|fs_metadata|process|process_exit_unix|random|stream|timer)\\.c$")
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    foreach(error IN ITEMS ENOSYS EPERM)
      string(TOLOWER ${error}/${suite}_${name} test)
      add_test(NAME ${test} COMMAND old_linux ${error} $<TARGET_FILE:${suite}_${name}>)
      set_tests_properties(${test} PROPERTIES
        TIMEOUT 120 SKIP_RETURN_CODE 77 ENVIRONMENT XUV_IO_URING=1)
    endforeach()
  endforeach()
endforeach()

# A file written to a stream has a way to the caches of its own.
add_test(NAME kill/ext_stream COMMAND old_linux KILL $<TARGET_FILE:ext_stream>)
set_tests_properties(kill/ext_stream PROPERTIES
  TIMEOUT 120 SKIP_RETURN_CODE 77 ENVIRONMENT XUV_INLINE_FS=0)
