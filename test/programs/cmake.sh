# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# CMake and ctest, which run their child processes on libuv.

# xuv itself, with enough of its tests to keep several children busy.
"$launcher" cmake -S "$root" -B xuv -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=
"$launcher" cmake --build xuv --parallel 4 --target api_timer api_async api_tcp api_pipe
"$launcher" ctest --test-dir xuv --parallel 4 --output-on-failure --no-tests=error \
  -R '^api/(timer|async|tcp|pipe)$'

"$launcher" cmake -S "$here/cmake" -B outcomes -G Ninja
expect_failure 8 '3 tests failed out of 25' "$launcher" ctest --test-dir outcomes --parallel 8
for outcome in 'fails (Failed)' 'crashes (SEGFAULT)' 'hangs (Timeout)'; do
  expect_within "$output" "$outcome"
done
expect_loaded "$library" outcomes/cmake.maps outcomes/ctest.maps
