# The fault sweep of the Windows back end.

xuv_glob_tests(sources fault/win)
add_executable(fault_sweep ${sources} ../sweep/allocator.c ../sweep/scenario.c ../sweep/tools.c
  ../sweep/scopes.c)
target_include_directories(fault_sweep PRIVATE .)
target_link_libraries(fault_sweep PRIVATE test_support)
set_target_properties(fault_sweep PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test")
add_test(NAME fault/sweep COMMAND fault_sweep)
set_tests_properties(fault/sweep PROPERTIES LABELS fault TIMEOUT 900 ENVIRONMENT TEST_TIMEOUT=300)

add_test(NAME fault/imports
  COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/../sweep/imports.sh" $<TARGET_FILE:xuv::static>
    "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(fault/imports PROPERTIES LABELS fault
  ENVIRONMENT "NM=${CMAKE_NM};ALSO_EXEMPT=$<$<BOOL:${XUV_ASSERTIONS}>:assert>")
