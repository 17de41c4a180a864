# One program: `model FIRST-SEED COUNT` checks random programs against
# the model, and compare.sh holds their logs on xuv to those on libuv. It stops time by standing in
# for clock_gettime(), which takes ELF's rules. Built for libuv, it leaves out the simulated programs.

if(xuv_os STREQUAL "linux")
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  if(XUV_ORACLE)
    list(FILTER sources EXCLUDE REGEX "/(world|listeners)\\.c$")
  endif()
  add_executable(model ${sources})
  target_link_libraries(model PRIVATE xuv::static pthread ${CMAKE_DL_LIBS})
  target_compile_options(model PRIVATE -fno-strict-aliasing)
  if(NOT XUV_ORACLE)
    target_compile_definitions(model PRIVATE MODEL_SIMULATES)
    add_test(NAME model/programs COMMAND model 1 1300)
    add_test(NAME ring/model COMMAND model 1301 300)
    set_tests_properties(model/programs ring/model PROPERTIES LABELS model TIMEOUT 120)
    set_tests_properties(ring/model PROPERTIES ENVIRONMENT XUV_IO_URING=1)
  endif()
endif()
