# 64-bit Arm Linux with glibc, run under qemu-user.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
# The kernel cannot start an Arm child, so a test puts TEST_EMULATOR before its own children.
set(qemu qemu-aarch64 -L /usr/aarch64-linux-gnu)
list(JOIN qemu " " qemu_command)
set(CMAKE_CROSSCOMPILING_EMULATOR env "TEST_EMULATOR=${qemu_command}" ${qemu})
