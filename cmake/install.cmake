# The installed tree. Nothing in it records the prefix, so it can be moved.
#
# The drop-in keeps to <libdir>/xuv, where it never shadows the system's libuv unasked. That folder
# is laid out as a prefix of its own, so that CMAKE_PREFIX_PATH can name it.

include(CMakePackageConfigHelpers)

set(xuv_templates "${CMAKE_CURRENT_LIST_DIR}/package")
set(xuv_dropin_folder "${CMAKE_INSTALL_LIBDIR}/xuv")
file(RELATIVE_PATH xuv_lib_to_include
  "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}/xuv")

file(STRINGS include/uv/version.h xuv_api_version REGEX "^#define UV_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM xuv_api_version REPLACE "^[^0-9]*([0-9]+).*$" "\\1")
list(JOIN xuv_api_version . xuv_api_version)

# Libraries and headers

install(TARGETS xuv xuv_static EXPORT xuv)
install(TARGETS xuv_dropin xuv_dropin_static EXPORT xuv DESTINATION "${xuv_dropin_folder}")
install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/xuv")
install(FILES LICENSE TYPE DOC)

if(UNIX)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/package")
  file(CREATE_LINK "../${xuv_lib_to_include}" "${PROJECT_BINARY_DIR}/package/include" SYMBOLIC)
  install(FILES "${PROJECT_BINARY_DIR}/package/include"
    "${PROJECT_BINARY_DIR}/dropin/${xuv_dropin_alias}" DESTINATION "${xuv_dropin_folder}")
else()
  install(DIRECTORY include DESTINATION "${xuv_dropin_folder}")
endif()

# pkg-config

list(TRANSFORM xuv_system_libraries PREPEND -l OUTPUT_VARIABLE xuv_private_libraries)
list(JOIN xuv_private_libraries " " xuv_private_libraries)
if(UNIX)
  # Or the program would be built with xuv and then run on the system's libuv.
  set(xuv_dropin_rpath " -Wl,-rpath,\${libdir}")
endif()

# Installs a .pc file in <folder>/pkgconfig; up_to_library leads from there to its library.
function(xuv_install_pc name folder up_to_library)
  set(file "${PROJECT_BINARY_DIR}/package/${folder}/${name}")
  configure_file("${xuv_templates}/${name}.in" "${file}" @ONLY)
  install(FILES "${file}" DESTINATION "${folder}/pkgconfig")
endfunction()

xuv_install_pc(xuv.pc "${CMAKE_INSTALL_LIBDIR}" ..)
foreach(name IN ITEMS libuv.pc libuv-static.pc)
  xuv_install_pc(${name} "${xuv_dropin_folder}" ..)
  xuv_install_pc(${name} "${xuv_dropin_folder}/share" ../..) # Where pkg_check_modules looks.
endforeach()

# find_package

install(EXPORT xuv NAMESPACE xuv:: FILE xuvConfig.cmake
  DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/xuv")
write_basic_package_version_file(package/xuvConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/xuvConfigVersion.cmake"
  DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/xuv")

write_basic_package_version_file(package/libuvConfigVersion.cmake
  VERSION ${xuv_api_version} COMPATIBILITY SameMajorVersion)
install(FILES "${xuv_templates}/libuvConfig.cmake"
  "${PROJECT_BINARY_DIR}/package/libuvConfigVersion.cmake" DESTINATION "${xuv_dropin_folder}/cmake")
