# The fault suite: a program for each C file here, and the sweep.

xuv_add_suite(fault)

# The linker sends each call of the table through the injector, under glibc's large-file name too.
set(table "${CMAKE_CURRENT_SOURCE_DIR}/sweep/calls.def")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${table}")
file(STRINGS "${table}" calls REGEX "^CALL\\(")
list(TRANSFORM calls REPLACE "^CALL\\(([a-z0-9_]+),.*" "LINKER:--wrap=\\1,--wrap=\\164")

xuv_glob_tests(sources fault/sweep)
add_executable(fault_sweep ${sources})
target_include_directories(fault_sweep PRIVATE sweep)
target_link_libraries(fault_sweep PRIVATE test_support)
target_link_options(fault_sweep PRIVATE ${calls} LINKER:--wrap=syscall,--wrap=vfork)
set_target_properties(fault_sweep PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test")
add_dependencies(fault_tests fault_sweep)
add_test(NAME fault/sweep COMMAND fault_sweep)
set_tests_properties(fault/sweep PROPERTIES LABELS fault TIMEOUT 900 ENVIRONMENT TEST_TIMEOUT=300)

if(XUV_SANITIZE OR xuv_emulation OR CMAKE_CROSSCOMPILING)
  target_compile_definitions(fault_sweep PRIVATE SWEEP_MAY_SAMPLE)
endif()

if(NOT xuv_emulation)
  add_test(NAME fault/imports
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/sweep/imports.sh" $<TARGET_FILE:xuv::static>
      "${CMAKE_CURRENT_SOURCE_DIR}/sweep")
  set_tests_properties(fault/imports PROPERTIES LABELS fault
    ENVIRONMENT "NM=${CMAKE_NM};ALSO_EXEMPT=$<$<BOOL:${XUV_ASSERTIONS}>:assert>")
endif()
