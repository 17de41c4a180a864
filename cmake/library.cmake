# The four libraries, linked from one set of objects and src/variant.c:
#   xuv::xuv            libxuv.so.1
#   xuv::static         libxuv.a
#   xuv::dropin         dropin/libuv.so.1, for programs built against libuv
#   xuv::dropin_static  dropin/libuv.a

include(GNUInstallDirs)

set(xuv_names_header "${PROJECT_BINARY_DIR}/internal_names.h")
add_custom_command(
  OUTPUT internal_names.stamp
  BYPRODUCTS "${xuv_names_header}"
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" -DFAMILY=${xuv_family}
    "-DOUTPUT=${xuv_names_header}" -P "${CMAKE_CURRENT_LIST_DIR}/internal_names.cmake"
  COMMAND "${CMAKE_COMMAND}" -E touch internal_names.stamp
  DEPENDS ${xuv_internal_headers} "${CMAKE_CURRENT_LIST_DIR}/internal_names.cmake"
  COMMENT "Listing xuv's internal names"
  VERBATIM)
add_custom_target(xuv_internal_names DEPENDS internal_names.stamp)

# How to compile code that sees xuv's internals: the library itself, and the tests of its parts.
add_library(xuv_internals INTERFACE)
add_dependencies(xuv_internals xuv_internal_names)
target_include_directories(xuv_internals INTERFACE include src/common src/${xuv_family})
target_compile_definitions(xuv_internals INTERFACE
  ${xuv_definitions} XUV_VERSION="${PROJECT_VERSION}")
if(MSVC)
  target_compile_options(xuv_internals INTERFACE /experimental:c11atomics "/FI${xuv_names_header}")
else()
  target_compile_options(xuv_internals INTERFACE
    -fno-strict-aliasing "-include${xuv_names_header}")
endif()

if(xuv_emulation)
  file(GLOB xuv_emulation_sources CONFIGURE_DEPENDS "${xuv_emulation}/*.c" "${xuv_emulation}/../*.c")
  list(APPEND xuv_sources ${xuv_emulation_sources})
  target_include_directories(xuv_internals INTERFACE "${xuv_emulation}")
endif()

add_library(xuv_objects OBJECT ${xuv_sources})
foreach(is_dropin IN ITEMS 0 1)
  add_library(xuv_variant_${is_dropin} OBJECT src/variant.c)
  target_compile_definitions(xuv_variant_${is_dropin} PRIVATE
    XUV_IS_DROPIN=${is_dropin} XUV_IS_WHOLE=1)
endforeach()
add_library(xuv_variant_static OBJECT src/variant.c)
target_compile_definitions(xuv_variant_static PRIVATE XUV_IS_DROPIN=0 XUV_IS_WHOLE=0)
foreach(target IN ITEMS xuv_objects xuv_variant_0 xuv_variant_1 xuv_variant_static)
  target_link_libraries(${target} PRIVATE xuv_internals)
  set_target_properties(${target} PROPERTIES
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
endforeach()
# Whatever the build type, so that a user's Debug build does not abort either.
target_compile_options(xuv_objects PRIVATE $<IF:$<BOOL:${XUV_ASSERTIONS}>,-UNDEBUG,-DNDEBUG>)

add_library(xuv SHARED $<TARGET_OBJECTS:xuv_objects> $<TARGET_OBJECTS:xuv_variant_0>)
add_library(xuv_static STATIC $<TARGET_OBJECTS:xuv_objects> $<TARGET_OBJECTS:xuv_variant_static>)
add_library(xuv_dropin SHARED $<TARGET_OBJECTS:xuv_objects> $<TARGET_OBJECTS:xuv_variant_1>)
add_library(xuv_dropin_static STATIC $<TARGET_OBJECTS:xuv_objects> $<TARGET_OBJECTS:xuv_variant_1>)
add_library(xuv::xuv ALIAS xuv)
add_library(xuv::static ALIAS xuv_static)
add_library(xuv::dropin ALIAS xuv_dropin)
add_library(xuv::dropin_static ALIAS xuv_dropin_static)

set_target_properties(xuv PROPERTIES SOVERSION 1)
set_target_properties(xuv_static PROPERTIES EXPORT_NAME static)
if(NOT MSVC) # There xuv.lib is the DLL's import library.
  set_target_properties(xuv_static PROPERTIES OUTPUT_NAME xuv)
endif()
set_target_properties(xuv_dropin PROPERTIES
  OUTPUT_NAME uv SOVERSION 1 EXPORT_NAME dropin
  LIBRARY_OUTPUT_DIRECTORY dropin RUNTIME_OUTPUT_DIRECTORY dropin ARCHIVE_OUTPUT_DIRECTORY dropin)
set_target_properties(xuv_dropin_static PROPERTIES
  OUTPUT_NAME uv PREFIX lib EXPORT_NAME dropin_static ARCHIVE_OUTPUT_DIRECTORY dropin)

foreach(target IN ITEMS xuv xuv_static xuv_dropin xuv_dropin_static)
  target_link_libraries(${target} PRIVATE ${xuv_system_libraries})
  if(WIN32) # uv.h declares Winsock, and nearly every program calls ntohs().
    target_link_libraries(${target} INTERFACE ws2_32)
  endif()
  target_include_directories(${target} INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/xuv>")
endforeach()

if(WIN32)
  file(GLOB_RECURSE xuv_public_headers CONFIGURE_DEPENDS include/*.h)
  add_custom_command(
    OUTPUT exports.def
    COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" -DOUTPUT=exports.def
      -P "${CMAKE_CURRENT_LIST_DIR}/exports.cmake"
    DEPENDS ${xuv_public_headers} "${CMAKE_CURRENT_LIST_DIR}/exports.cmake"
    VERBATIM)
  add_custom_target(xuv_exports DEPENDS exports.def)
  foreach(target IN ITEMS xuv xuv_dropin)
    add_dependencies(${target} xuv_exports)
    target_sources(${target} PRIVATE "${PROJECT_BINARY_DIR}/exports.def")
  endforeach()
elseif(xuv_os STREQUAL "linux")
  # One public function calls another directly, not through the table that lets it be replaced.
  target_compile_options(xuv_objects PRIVATE -fno-semantic-interposition)
  target_link_options(xuv PRIVATE LINKER:-Bsymbolic)
  target_link_options(xuv_dropin PRIVATE LINKER:-Bsymbolic)
endif()

if(APPLE)
  # A program records the compatibility version of the libuv it was linked with, which is 1 or 2.
  set_target_properties(xuv_dropin PROPERTIES
    MACHO_COMPATIBILITY_VERSION 2.0.0 MACHO_CURRENT_VERSION 2.0.0)
endif()

if(UNIX)
  # xuv-run preloads the drop-in by this name when it cannot give a path.
  set(xuv_dropin_alias libxuv-preload${CMAKE_SHARED_LIBRARY_SUFFIX})
  add_custom_command(TARGET xuv_dropin POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E create_symlink
      $<TARGET_SONAME_FILE_NAME:xuv_dropin> dropin/${xuv_dropin_alias}
    VERBATIM)
endif()
