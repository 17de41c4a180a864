# Tests that end in each of the ways that ctest must tell apart.

cmake_minimum_required(VERSION 3.21)
project(outcomes NONE)
enable_testing()

execute_process(COMMAND sh -c "cat /proc/$PPID/maps" OUTPUT_FILE "${PROJECT_BINARY_DIR}/cmake.maps")
add_test(NAME records_maps COMMAND sh -c "cat /proc/$PPID/maps >ctest.maps")

foreach(index RANGE 1 20)
  add_test(NAME passes_${index} COMMAND true)
endforeach()
add_test(NAME writes_much COMMAND seq 200000)
set_tests_properties(writes_much PROPERTIES PASS_REGULAR_EXPRESSION "\n200000\n")

add_test(NAME fails COMMAND false)
add_test(NAME crashes COMMAND sh -c "kill -SEGV $$")
add_test(NAME hangs COMMAND sleep 60)
set_tests_properties(hangs PROPERTIES TIMEOUT 1)
