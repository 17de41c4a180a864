target_include_directories(fuzz_command_line PRIVATE "${PROJECT_SOURCE_DIR}/src")
if(NOT WIN32)
  target_sources(fuzz_command_line PRIVATE "${PROJECT_SOURCE_DIR}/src/win/proc/command_line.c")
endif()
