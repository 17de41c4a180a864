# The examples, run as their users run them.

if(NOT XUV_EXAMPLES)
  return()
endif()

add_library(example_support STATIC support/client.c support/program.c)
target_link_libraries(example_support PUBLIC test_support)
add_dependencies(example_support example_programs)
xuv_add_suite(examples example_support)

if(XUV_SANITIZE MATCHES "thread")
  get_target_property(programs example_programs MANUALLY_ADDED_DEPENDENCIES)
  foreach(program IN LISTS programs)
    target_sources(${program} PRIVATE ../support/tsan/first_wait.c)
  endforeach()
endif()

# The file server's tests again, on its second build.
foreach(name IN ITEMS file_server file_server_unix)
  if(TARGET examples_${name})
    add_test(NAME examples/xuv_${name} COMMAND examples_${name})
    set_tests_properties(examples/xuv_${name} PROPERTIES
      LABELS examples TIMEOUT 120 ENVIRONMENT FILE_SERVER=file_server_xuv)
  endif()
endforeach()

add_test(NAME examples/features
  COMMAND "${CMAKE_COMMAND}" "-DPROGRAMS=${PROJECT_BINARY_DIR}/examples" -DPOLLER=${xuv_poller}
    "-DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/features.cmake")
set_tests_properties(examples/features PROPERTIES LABELS examples TIMEOUT 120)
