# Binary and source compatibility with libuv, and the stability of xuv's own exports.

function(xuv_add_consumer language source)
  add_executable(abi_${language} "${source}")
  target_link_libraries(abi_${language} PRIVATE xuv::static)
  set_target_properties(abi_${language} PROPERTIES ${ARGN})
  add_test(NAME abi/${language} COMMAND abi_${language})
endfunction()

xuv_add_consumer(c11 consumer.c C_STANDARD 11)
xuv_add_consumer(c89 consumer.c C_STANDARD 90)

if(NOT CMAKE_CROSSCOMPILING)
  include(CheckLanguage)
  check_language(CXX)
  if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    configure_file(consumer.c consumer.cpp COPYONLY)
    xuv_add_consumer(cxx "${CMAKE_CURRENT_BINARY_DIR}/consumer.cpp" CXX_STANDARD 98)
  endif()
endif()

if(CMAKE_HOST_UNIX)
  add_test(NAME abi/exports COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/exports.sh"
    $<TARGET_FILE:xuv::xuv> $<TARGET_FILE:xuv::dropin>)
  set_tests_properties(abi/exports PROPERTIES ENVIRONMENT "NM=${CMAKE_NM};OBJDUMP=${CMAKE_OBJDUMP}")
endif()

if(xuv_os STREQUAL "linux" AND CMAKE_CXX_COMPILER AND NOT CMAKE_CROSSCOMPILING)
  set(cache "$ENV{XDG_CACHE_HOME}")
  if(NOT cache)
    set(cache "$ENV{HOME}/.cache")
  endif()
  set(XUV_LIBUV "${cache}/xuv/libuv" CACHE PATH "Prefix of the libuv 1.52.1 to compare with")
  add_test(NAME abi/libuv COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compare.sh" "${XUV_LIBUV}")
  set_tests_properties(abi/libuv PROPERTIES
    SKIP_RETURN_CODE 77 ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
endif()
