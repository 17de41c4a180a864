# shellcheck shell=sh
# The suite on musl.

configure_for musl-x86_64 -DXUV_STRICT=ON
build_and_test musl-x86_64 "$@"
