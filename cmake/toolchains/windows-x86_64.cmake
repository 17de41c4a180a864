# 64-bit Windows, under the name that test/abi gives it.

include("${CMAKE_CURRENT_LIST_DIR}/mingw64.cmake")
