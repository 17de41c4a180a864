# shellcheck shell=sh
# A short seeded run of each fuzz target, under clang's sanitizers.

need_debian clang libclang-rt-dev
need_check
configure fuzz -DCMAKE_C_COMPILER=clang -DXUV_SANITIZE=fuzzer-no-link,address,undefined
build fuzz fuzz_tests
run_tests fuzz -R '^fuzz/' "$@"
