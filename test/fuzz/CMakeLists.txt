# Each NAME.c is a libFuzzer target, with an optional dictionary NAME.dict. Fuzzing needs clang and
# -DXUV_SANITIZE=address,undefined,fuzzer-no-link, as in `scripts/test fuzz`; any other build only
# compiles the targets. ctest runs each briefly from a fixed seed; run fuzz_NAME to go on for longer.
# A target that needs code from outside the library adds it in NAME.cmake, with target_sources().

xuv_glob_tests(files fuzz)
add_custom_target(fuzz_tests)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  if(XUV_SANITIZE MATCHES "fuzzer")
    add_executable(fuzz_${name} "${file}")
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    file(GLOB dictionary CONFIGURE_DEPENDS "${name}.dict")
    list(TRANSFORM dictionary PREPEND -dict=)
    add_test(NAME fuzz/${name}
      COMMAND fuzz_${name} -seed=1 -runs=100000 -max_len=512 -timeout=10 ${dictionary})
  else()
    add_library(fuzz_${name} OBJECT "${file}")
  endif()
  target_link_libraries(fuzz_${name} PRIVATE xuv::static xuv_internals)
  add_dependencies(fuzz_tests fuzz_${name})
  include("${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake" OPTIONAL)
endforeach()
