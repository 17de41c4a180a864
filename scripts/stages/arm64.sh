# shellcheck shell=sh
# The suite on 64-bit Arm, under qemu-user.

configure_for linux-arm64 -DXUV_STRICT=ON
build_and_test linux-arm64 "$@"
