# shellcheck shell=sh
# The suite on musl.

configure_for musl-x86_64 -DXUV_STRICT=ON
test_port musl-x86_64 "$@"
