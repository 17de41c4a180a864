# The same sources once more, with the layouts of Julia's fork of libuv, from src/julia:
#   xuv_julia         dropin/julia/libuv.so.2
#   xuv_julia_static  dropin/julia/libuv.a
# Without XUV_JULIA they are built only when named, and are not installed.

set(xuv_julia_sources ${xuv_sources})
list(FILTER xuv_julia_sources EXCLUDE REGEX "/src/common/base/version\\.c$")
add_library(xuv_julia_objects OBJECT EXCLUDE_FROM_ALL ${xuv_julia_sources})
add_library(xuv_julia_own OBJECT EXCLUDE_FROM_ALL src/julia/calls.c src/julia/fields.c)
set_target_properties(xuv_julia_objects PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # One for each file.

foreach(target IN ITEMS xuv_julia_objects xuv_julia_own)
  target_include_directories(${target} PRIVATE src/julia)
  target_compile_definitions(${target} PRIVATE "UV__LAYOUT=\"julia_layout.h\"")
  target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:xuv_objects,COMPILE_OPTIONS>)
  target_link_libraries(${target} PRIVATE xuv_internals)
  set_target_properties(${target} PROPERTIES
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
endforeach()

add_library(xuv_julia SHARED)
add_library(xuv_julia_static STATIC)
set_target_properties(xuv_julia PROPERTIES SOVERSION 2)
target_link_options(xuv_julia PRIVATE $<TARGET_PROPERTY:xuv_dropin,LINK_OPTIONS>)
foreach(target IN ITEMS xuv_julia xuv_julia_static)
  target_link_libraries(${target} PRIVATE
    xuv_julia_objects xuv_julia_own xuv_variant_1 ${xuv_system_libraries})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME uv LIBRARY_OUTPUT_DIRECTORY dropin/julia ARCHIVE_OUTPUT_DIRECTORY dropin/julia
    EXCLUDE_FROM_ALL $<NOT:$<BOOL:${XUV_JULIA}>>)
endforeach()

if(XUV_JULIA AND XUV_INSTALL)
  install(TARGETS xuv_julia xuv_julia_static DESTINATION "${CMAKE_INSTALL_LIBDIR}/xuv/julia")
endif()
