# The contract suites again, with each test's loop that of a simulated host.

add_custom_target(simulated_tests)
set(files stream.c)
if(xuv_poller STREQUAL "epoll") # These two expect the manners of the OS, and a host has Linux's.
  list(APPEND files ../api/tcp.c ../api/udp.c)
endif()
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  add_executable(simulated_${name} ${file} host.c)
  target_link_libraries(simulated_${name} PRIVATE test_support)
  set_target_properties(simulated_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test")
  add_dependencies(simulated_tests simulated_${name})
  add_test(NAME simulated/${name} COMMAND simulated_${name})
  set_tests_properties(simulated/${name} PROPERTIES LABELS simulated TIMEOUT 120)
endforeach()
