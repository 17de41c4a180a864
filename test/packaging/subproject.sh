# shellcheck shell=sh disable=SC2154 # scripts/lib/cases.sh sets the variables.
# add_subdirectory, and FetchContent from a git URL.

# shellcheck source=test/packaging/helpers.sh
. "$here/helpers.sh"

# A repository of the files as they are now, committed or not.
mkdir 'xuv copy'
cp -R "$root/CMakeLists.txt" "$root/cmake" "$root/include" "$root/src" "$root/test" "$root/tools" \
  "$root/examples" 'xuv copy'
git init -q -b main 'xuv copy'
git -C 'xuv copy' add .
git -C 'xuv copy' -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm xuv

for route in "FOLDER=$PWD/xuv copy" "URL=file://$PWD/xuv%20copy"; do
  build_project subproject "-D$route" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  expect_hello subproject/shared
  expect_hello subproject/static

  # The parent gets an include path and nothing more: no flag, test, build type or install rule.
  expect_equal "$(grep '"command.*hello\.c' subproject/compile_commands.json | grep -E ' -[DWfO]| -std')" ''
  expect_within "$(ctest --test-dir subproject -N)" 'Total Tests: 0'
  grep -qx 'CMAKE_BUILD_TYPE:STRING=' subproject/CMakeCache.txt || fail 'the build type was set'
  cmake --install subproject --prefix "$PWD/installed"
  [ ! -e installed ] || fail "xuv's files were installed with the parent's"
done
