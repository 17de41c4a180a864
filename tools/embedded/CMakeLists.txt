# The library that xuv-run --embedded preloads. It exports nothing, and has a folder to itself so
# that a search path can name it without naming the drop-in.

add_library(xuv_embedded SHARED
  counterpart.c entries.c inlining.c jump_${CMAKE_SYSTEM_PROCESSOR}.c main.c module.c process.c
  redirect.c ../xuv-run/image.c)
target_include_directories(xuv_embedded PRIVATE ../xuv-run "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(xuv_embedded PRIVATE
  DROPIN_NAME="$<TARGET_SONAME_FILE_NAME:xuv_dropin>"
  DROPIN_ALIAS="${xuv_dropin_alias}"
  JULIA_NAME="julia/libuv.so.2")
target_link_libraries(xuv_embedded PRIVATE dl)
target_link_options(xuv_embedded PRIVATE LINKER:-z,now) # No lookup while a page cannot run.
add_dependencies(xuv_embedded xuv_dropin)
set_target_properties(xuv_embedded PROPERTIES
  C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/dropin/embedded")

if(XUV_INSTALL)
  install(TARGETS xuv_embedded DESTINATION "${xuv_dropin_folder}/embedded")
endif()
