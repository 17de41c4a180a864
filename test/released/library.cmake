# Takes the place of the release's cmake/library.cmake: its headers, and the library named by TODAY.

foreach(name IN ITEMS xuv static dropin)
  add_library(xuv::${name} SHARED IMPORTED GLOBAL)
  set_target_properties(xuv::${name} PROPERTIES
    IMPORTED_LOCATION "${TODAY}" INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include")
endforeach()
add_library(xuv_internals INTERFACE)
add_library(xuv_objects OBJECT src/common/base/version.c) # Named by targets that are not built.
