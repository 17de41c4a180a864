# shellcheck shell=sh
# The examples and extension tests of the release, with its own headers, on today's library.

release=$(cat test/released/commit) source=build/released/source
need git
need_check
git cat-file -e "$release^{commit}" 2>/dev/null ||
  die "this clone lacks the release, $release; try git fetch --unshallow"
build_release xuv

if [ ! -d $source ]; then
  mkdir -p $source
  git archive "$release" | tar -x -C $source
  : >$source/cmake/sources.cmake
  : >$source/tools/CMakeLists.txt
fi
cp -p test/released/library.cmake $source/cmake
quietly cmake -S $source -B build/released/build -G Ninja -DXUV_INSTALL=OFF \
  -DTODAY="${root:?}/build/release/libxuv.so"
build released/build ext_tests examples_tests example_programs

# Exactly those tests fail that expect a wrong result.
log=build/released/tests.log
ctest --test-dir build/released/build -j "${jobs:?}" --no-tests=error --output-on-failure \
  -R '^(ext|examples)/' >$log 2>&1 || true
sed -n 's/^[^ ]*:[FE]:\([a-z0-9_]*\):.*/\1/p; s/^.*- \([a-z_/]*\) (.*)$/\1/p' $log | sort -u >$log.failed
if ! sed -n 's/^\([a-z][^:]*\):.*/\1/p' test/released/corrected.txt | tr ' ' '\n' | sort -u | diff - $log.failed ||
  ! grep 'tests passed' $log; then
  cat $log
  die "the release's tests did not end as test/released/corrected.txt says"
fi
