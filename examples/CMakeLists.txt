# Each C file here and in features/ is a program. A name that ends in _unix or _linux is built only
# there.

add_custom_target(example_programs)

function(xuv_add_example name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE xuv::xuv)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")
  add_dependencies(example_programs ${name})
endfunction()

file(GLOB files CONFIGURE_DEPENDS *.c features/*.c)
xuv_keep_for_this_system(files)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  xuv_add_example(${name} "${file}")
endforeach()

# These build in folders of other names, since their programs take their own.
add_subdirectory(file_server file_server.build)
add_subdirectory(js_runtime js_runtime.build)
add_subdirectory(kv_store kv_store.build)
