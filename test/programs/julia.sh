# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# Julia: its layouts, its REPL, and its own tests. With TEST_IN_PART set, only the quickest of those.

julia=$cache/julia/bin/julia own=$cache/julia/share/julia
folder=${library%/*}/julia
export JULIA_DEPOT_PATH="$PWD/depot:" TMPDIR="$PWD" MAPS_FOLDER="$PWD" OPENBLAS_NUM_THREADS=1
unset JULIA_PROJECT JULIA_LOAD_PATH

# Every layout and constant that its headers have too.
headers=$cache/julia/include/julia
cat "$root/test/abi/constants.def" "$root/test/abi/layouts.def" |
  grep -Ev 'UV_VERSION|64_t|, (u|f_frsize|f_spare|data\.fd),|REUSEPORT|RAW_VT|ENOEXEC|SQPOLL|UTIME_' >table
cc -D_GNU_SOURCE -DTABLE="\"$PWD/table\"" -I"$headers" -o theirs "$here/julia/layouts.c"
cc -D_GNU_SOURCE -DTABLE="\"$PWD/table\"" -I"$root/include" -I"$root/src/julia" \
  -DUV__LAYOUT='"julia_layout.h"' -o ours "$here/julia/layouts.c"
./theirs >theirs.txt
./ours | diff theirs.txt -

# A program that is written to those headers can be linked with either library.
cc -I"$headers" -o shared "$root/test/embedded/program.c" -L"$folder" -luv -Wl,-rpath,"$folder"
cc -I"$headers" -o static "$root/test/embedded/program.c" "$folder/libuv.a" -pthread -ldl
expect_equal "$(./shared) $(./static)" '2.0.0-dev 42 2.0.0-dev 42'

expect_failure 126 'has libuv compiled in; give --embedded' "$launcher" "$julia"
cp -R "$prefix" lacking
rm -r "lacking${folder#"$prefix"}"
expect_failure 126 'build xuv with -DXUV_JULIA=ON' lacking/bin/xuv-run --embedded "$julia"

"$here/julia/isolated" true || skip 'namespaces are not allowed'
/usr/bin/python3 "$here/repl.py" julia "$here/julia/isolated" "$launcher" --embedded "$julia" \
  -O0 --startup-file=no --history-file=no --banner=no

# run_file FILE REPORT LAUNCHER...: compiling would take most of the time, and tests nothing here.
run_file() {
  file=$1 report=$PWD/$2
  shift 2
  TMPDIR=$(mktemp -d) "$here/julia/isolated" "$@" "$julia" -O0 --compile=min --startup-file=no \
    "$here/julia/run.jl" "$file" "$report"
  grep -q '^passed [1-9]' "$report" || fail "$file did not finish"
}

# Through a wrapper, as juliaup is one.
run_file "$here/julia/fields.jl" fields "$launcher" --embedded env
expect_equal "$(grep failed fields)" ''
expect_loaded "$folder/libuv.so.2" parent.maps child.maps

# check FILE: what fails on xuv must fail on Julia's own libuv too.
check() {
  name=$(echo "$1" | tr / -)
  run_file "$own/$1" "$name" "$launcher" --embedded
  echo "$1: $(tail -n 1 "$name")"
  grep -q '^failed' "$name" || return 0
  run_file "$own/$1" "$name.unswitched" env
  expect_equal "$1: $(grep '^failed' "$name" | grep -vxFf "$name.unswitched")" "$1: "
}

files='stdlib/v1.12/Sockets/test/runtests.jl test/spawn.jl test/file.jl'
[ -n "${TEST_IN_PART:-}" ] || files="$files stdlib/v1.12/FileWatching/test/runtests.jl test/channels.jl"

# They mostly sleep, so they run side by side.
checks='' status=0
for file in $files; do
  check "$file" &
  checks="$checks $!"
done
for id in $checks; do
  wait "$id" || status=1
done
[ $status -eq 0 ]
