# `cpack` in a build folder makes a tarball, and `cpack -G DEB` a Debian package.

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "The xuv authors")
set(CPACK_PACKAGE_VENDOR "The xuv authors")
set(CPACK_PACKAGE_DESCRIPTION
  "The libraries and headers, a drop-in for libuv, and xuv-run to switch a program to it.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_SOURCE_IGNORE_FILES "/\\.git" "^${PROJECT_SOURCE_DIR}/build/")
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_LIST_DIR}/package/triggers")

include(CPack)
