# 64-bit Windows, compiled with mingw-w64 and run under Wine.

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(CMAKE_CROSSCOMPILING_EMULATOR
  env "WINEPATH=${CMAKE_BINARY_DIR}" "${CMAKE_CURRENT_LIST_DIR}/../../scripts/wine")

# Programs and DLLs then need none of the compiler's own DLLs beside them.
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
set(CMAKE_SHARED_LINKER_FLAGS_INIT -static)

# Descriptors belong to a C runtime, and today's programs use the Universal one. Debian's compiler
# would link msvcrt.dll, and before GCC 14 only a specs file changes that.
add_compile_definitions(_UCRT)
add_link_options("-specs=${CMAKE_CURRENT_LIST_DIR}/ucrt.specs")
