# 64-bit Arm Linux with glibc, run under qemu-user.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
# The kernel cannot start an Arm child, so a test puts TEST_EMULATOR before its own children.
set(CMAKE_CROSSCOMPILING_EMULATOR
  env QEMU_LD_PREFIX=/usr/aarch64-linux-gnu TEST_EMULATOR=qemu-aarch64 qemu-aarch64)
