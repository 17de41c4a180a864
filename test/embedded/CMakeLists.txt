# The switch itself, on every processor that has it. The programs link its library in place of
# preloading it, which works under an emulator and the sanitizers too.

add_custom_target(embedded_tests)
add_library(embedded_program OBJECT program.c)
target_include_directories(embedded_program PUBLIC "${PROJECT_SOURCE_DIR}/include")

# Makes the test embedded/<flaw>, which passes if the program's output matches.
function(xuv_add_switch_test flaw output)
  add_executable(embedded_${flaw} stand_in.c)
  target_compile_definitions(embedded_${flaw} PRIVATE FLAW_${flaw})
  target_link_options(embedded_${flaw} PRIVATE LINKER:--no-as-needed)
  target_link_libraries(embedded_${flaw} PRIVATE embedded_program xuv_embedded)
  add_dependencies(embedded_tests embedded_${flaw})
  add_test(NAME embedded/${flaw} COMMAND embedded_${flaw})
  set_tests_properties(embedded/${flaw} PROPERTIES TIMEOUT 120 PASS_REGULAR_EXPRESSION "${output}"
    ENVIRONMENT "XUV_EMBEDDED=$<TARGET_FILE:embedded_${flaw}>")
endfunction()

xuv_add_switch_test(sound "^1.52.1 42\n$")
xuv_add_switch_test(short "uv_stop.. is too short")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  xuv_add_switch_test(unpadded "uv_stop.. is too short")
endif()
xuv_add_switch_test(shared "uv_run.. shares code with programs_own")
xuv_add_switch_test(mixed "may be inlined into its callers: their functions alternate")
xuv_add_switch_test(unknown "no counterpart of its uv_invented")
xuv_add_switch_test(version "is of version 3")
xuv_add_switch_test(layout "layouts differ: uv_write_t has 184 bytes, and 192 in xuv")
