# What a checkout builds beside the libraries: tools, examples and tests.

add_compile_definitions(${xuv_definitions})

# Drops from a list of files those that a suffix (_unix, _linux, _win) keeps for other systems.
function(xuv_keep_for_this_system list)
  if(WIN32)
    set(foreign "unix|linux")
  elseif(xuv_os STREQUAL "linux")
    set(foreign "win")
  else()
    set(foreign "win|linux")
  endif()
  list(FILTER ${list} EXCLUDE REGEX "_(${foreign})(\\.c)?$")
  set(${list} "${${list}}" PARENT_SCOPE)
endfunction()

if(BUILD_TESTING)
  enable_testing()
endif()
if(NOT XUV_ORACLE)
  # Compiling this holds the headers to libuv's layouts. It needs nothing else of the tests.
  add_library(abi_tables OBJECT test/abi/tables.c)
  target_include_directories(abi_tables PRIVATE include)
  if(NOT BUILD_TESTING)
    set_target_properties(abi_tables PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()

  # A shared library may be linked with functions that its system lacks, but a program may not.
  add_executable(abi_whole EXCLUDE_FROM_ALL test/abi/consumer.c
    $<TARGET_OBJECTS:xuv_objects> $<TARGET_OBJECTS:xuv_variant_0>)
  target_include_directories(abi_whole PRIVATE include)
  target_link_libraries(abi_whole PRIVATE ${xuv_system_libraries})

  add_executable(bench_simulation EXCLUDE_FROM_ALL bench/simulation.c)
  target_link_libraries(bench_simulation PRIVATE xuv::static)

  add_subdirectory(tools)
  if(XUV_EXAMPLES)
    add_subdirectory(examples)
  endif()
endif()
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
