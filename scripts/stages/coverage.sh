# shellcheck shell=sh
# Line coverage of the code that runs on Linux, which must reach 92%.

need gcovr
need_check
# The linker's flag keeps libgcov's names out of our exports.
configure coverage -DCMAKE_C_COMPILER=gcc -DCMAKE_C_FLAGS='--coverage -fprofile-update=atomic' \
  -DCMAKE_SHARED_LINKER_FLAGS=-Wl,--exclude-libs,libgcov.a
build coverage
find build/coverage -name '*.gcda' -exec rm {} +
run_tests coverage "$@"
gcovr --root . --filter src/ --sort-uncovered --print-summary --fail-under-line 92 \
  --html-details build/coverage/report.html --txt - build/coverage/CMakeFiles
