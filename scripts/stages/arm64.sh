# shellcheck shell=sh
# The suite on 64-bit Arm, under qemu-user.

configure_for linux-arm64 -DXUV_STRICT=ON
test_port linux-arm64 "$@"
