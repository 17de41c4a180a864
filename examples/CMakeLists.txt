# Each NAME.c, and each folder NAME/ of C files, is a program. A folder with a CMakeLists.txt builds
# itself, and a name that ends in _unix or _linux is built only there.

file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *)
xuv_keep_for_this_system(entries)

foreach(entry IN LISTS entries)
  cmake_path(GET entry STEM name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}.c ${name}/*.c)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${name}/CMakeLists.txt")
    add_subdirectory(${name})
  elseif(sources)
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE xuv::xuv)
  endif()
endforeach()
