# shellcheck shell=sh
# The suite on 32-bit x86.

configure_for linux-i386 -DXUV_STRICT=ON
test_port linux-i386 "$@"
