# xuv-run. Windows has no preloading: there the drop-in DLL goes beside the program.

if(WIN32)
  return()
endif()

add_executable(xuv-run
  xuv-run/environment.c xuv-run/image.c xuv-run/main.c xuv-run/program.c xuv-run/report.c
  xuv-run/settings.c xuv-run/signature.c)
target_link_libraries(xuv-run PRIVATE xuv::static)
add_dependencies(xuv-run xuv_dropin)
set_target_properties(xuv-run PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

file(RELATIVE_PATH installed_dropin "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/xuv")
target_compile_definitions(xuv-run PRIVATE
  XUV_VERSION="${PROJECT_VERSION}"
  DROPIN_NAME="$<TARGET_SONAME_FILE_NAME:xuv_dropin>"
  DROPIN_ALIAS="${xuv_dropin_alias}"
  DROPIN_INSTALLED="${installed_dropin}")

if(xuv_os STREQUAL "linux" AND CMAKE_SIZEOF_VOID_P EQUAL 8
    AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  add_subdirectory(embedded)
  add_dependencies(xuv-run xuv_embedded)
  target_sources(xuv-run PRIVATE xuv-run/embedded.c)
  target_compile_definitions(xuv-run PRIVATE EMBEDDED_NAME="$<TARGET_FILE_NAME:xuv_embedded>")
else()
  target_sources(xuv-run PRIVATE xuv-run/no_embedded.c)
endif()

if(XUV_INSTALL)
  install(TARGETS xuv-run)
  install(FILES xuv-run/xuv-run.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
endif()
