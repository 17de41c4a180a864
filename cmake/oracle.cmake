# Stands the libuv under XUV_ORACLE in for xuv, so that test/api can be held to the original.

find_library(XUV_ORACLE_LIBRARY uv PATHS "${XUV_ORACLE}/lib" NO_DEFAULT_PATH NO_CACHE REQUIRED)

add_library(xuv::static UNKNOWN IMPORTED)
set_target_properties(xuv::static PROPERTIES
  IMPORTED_LOCATION "${XUV_ORACLE_LIBRARY}"
  INTERFACE_INCLUDE_DIRECTORIES "${XUV_ORACLE}/include"
  INTERFACE_LINK_LIBRARIES "${xuv_system_libraries}"
  INTERFACE_COMPILE_DEFINITIONS TEST_ON_LIBUV)
add_library(xuv::dropin_static ALIAS xuv::static)
