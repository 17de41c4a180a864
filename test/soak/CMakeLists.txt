# Long runs under load, which only `scripts/test soak` starts. SOAK_SECONDS is the length of the
# churn. Descriptors are counted in /proc, and clients spread over Linux's many loopback addresses.

if(xuv_os STREQUAL "linux")
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_executable(soak ${sources} ../model/bytes.c)
  target_link_libraries(soak PRIVATE xuv::static)
  target_compile_options(soak PRIVATE -fno-strict-aliasing)
  if(XUV_SANITIZE)
    target_compile_definitions(soak PRIVATE SOAK_SANITIZED)
  endif()
  foreach(name IN ITEMS crowd churn)
    add_test(NAME soak/${name} COMMAND soak ${name})
    set_tests_properties(soak/${name} PROPERTIES LABELS soak TIMEOUT 604800) # It has a watchdog.
  endforeach()
endif()
