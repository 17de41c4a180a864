# Picks the files of this system: xuv_sources, and the xuv_internal_headers that declare them.

# Appends each file of the folders in ARGN, unless an earlier folder has one of the same name.
function(xuv_append_first_of_each_name result)
  set(taken "")
  foreach(folder IN LISTS ARGN)
    file(GLOB files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/unix/${folder}/*.c")
    foreach(file IN LISTS files)
      cmake_path(GET file FILENAME name)
      if(NOT name IN_LIST taken)
        list(APPEND taken "${name}")
        list(APPEND ${result} "${file}")
      endif()
    endforeach()
  endforeach()
  set(${result} "${${result}}" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE xuv_internal_headers CONFIGURE_DEPENDS src/common/*.h src/${xuv_family}/*.h)

if(WIN32)
  file(GLOB_RECURSE xuv_sources CONFIGURE_DEPENDS src/common/*.c src/win/*.c)
  return()
endif()

file(GLOB_RECURSE xuv_sources CONFIGURE_DEPENDS src/common/*.c)
file(GLOB xuv_unix_sources CONFIGURE_DEPENDS
  src/unix/*.c src/unix/net/*.c src/unix/fs/*.c src/unix/proc/*.c src/unix/system/*.c
  src/unix/poller/${xuv_poller}*.c)
list(APPEND xuv_sources ${xuv_unix_sources})

# From the most particular to the most portable: linux/x.c replaces posix/x.c.
set(xuv_variants ${xuv_os})
if(xuv_os MATCHES "darwin|bsd")
  list(APPEND xuv_variants bsd)
endif()
xuv_append_first_of_each_name(xuv_sources ${xuv_variants} notify/${xuv_poller} posix)

# The emulation of kqueue has enough of macOS to run its launcher too.
if(xuv_emulation AND xuv_poller STREQUAL "kqueue")
  list(TRANSFORM xuv_sources REPLACE "/posix/launch\\.c$" "/darwin/launch.c")
endif()
