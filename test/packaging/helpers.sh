# shellcheck shell=sh disable=SC2154 # scripts/lib/cases.sh sets the variables.
# Shared by the packaging tests, each of which works on a prefix that has been moved.

cp -R "$prefix" moved
moved=$(pwd -P)/moved
libdir=$(dirname "$(find "$moved" -name libxuv.a)")
version=$(sed -n 's/^  VERSION //p' "$root/CMakeLists.txt")
export moved libdir version

# expect_hello COMMAND...: it runs a build of hello.c.
expect_hello() {
  expect_equal "$("$@" | tr -d '\r')" "xuv $version, libuv 1.52.1"
}

# The libuv or xuv that a program will load; nothing if it is linked statically.
loaded_by() {
  ldd "$1" | sed -n 's/.*libx\{0,1\}uv\.so.* => \(.*\) (.*/\1/p' | xargs -r realpath
}

# build_project NAME [CMAKE-ARGUMENT...]: builds test/packaging/NAME in ./NAME.
build_project() {
  project=$1
  shift
  rm -rf "$project"
  cmake -S "$here/$project" -B "$project" -G Ninja "$@"
  cmake --build "$project"
}
