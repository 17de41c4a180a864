# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# xuv-run --embedded, on a program that links Debian's libuv statically. test/embedded has the
# refusals for which libuv itself would have to be changed.

archive=$(find "$cache/libuv-static" -name 'libuv*.a' -type f)
cc -fPIC -I"$root/include" -c "$root/test/embedded/program.c" "$here/embedded/early.c"
link() {
  name=$1
  shift
  cc -o "$name" program.o "$@" "$archive" -pthread -ldl
}
switched() {
  "$launcher" --embedded "$@"
}

# Its functions are found in the symbol table or among the exports, and the file stays as it is.
link listed
link exported -s -rdynamic
link fixed -no-pie
link collected -Wl,--gc-sections
on_libuv=$(./listed) on_xuv='1.52.1 42'
[ "$on_libuv" != "$on_xuv" ] || fail "the version does not tell this libuv from xuv"
cp listed original
for program in listed exported fixed collected; do
  expect_failure 126 'has libuv compiled in; give --embedded' "$launcher" ./$program
  expect_equal "$(switched ./$program)" "$on_xuv"
done
cmp listed original

# Or in a library of the program's. Debian's archive is not fit for one.
cc -shared -fPIC -I"$root/include" -o libinside.so "$root/test/embedded/stand_in.c"
cc -o outside program.o "$PWD/libinside.so"
expect_equal "$(switched ./outside)" "$on_xuv"

# The same program is switched again, even behind another. No other is, however it has libuv.
cc -o shared program.o "$cache/libuv/lib/libuv.so.1" -Wl,-rpath,"$cache/libuv/lib"
ln listed same
expect_equal "$(switched ./listed sh -c './same; ./exported; ./listed' | xargs)" \
  "$on_xuv $on_xuv $on_libuv $on_xuv"
expect_equal "$(switched ./listed grep -c 'libuv\.so' /proc/self/maps | xargs)" "$on_xuv 0"

# A wrapper that becomes the program, with its arguments; and a program that needs no switch.
printf '#!/bin/sh\nexec ./listed "$@"\n' >wrapper
chmod +x wrapper
expect_equal "$(switched ./wrapper printf '[%s]' 'a b' '' | xargs)" "$on_xuv [a b][]"
expect_equal "$(switched ./wrapper ./exported ./listed | xargs)" "$on_xuv $on_libuv $on_xuv"
expect_equal "$(switched ./wrapper grep -c 'libuv\.so' /proc/self/maps | xargs)" "$on_xuv 0"
switched ./shared cat /proc/self/maps >maps
expect_loaded "$library" maps

# The diagnostics see its callbacks.
expect_within "$(switched --slow 1ns --trace out.json ./listed 2>&1)" ' ms in report'
grep -q report out.json || fail "the trace lacks the timer's callback"

# Refusals. Each comes before the program has printed anything.
refused() {
  expect_failure 126 "$2" switched "./$1"
  expect_equal "$(switched "./$1" 2>/dev/null)" ''
}
link hidden -s
refused hidden "does not export libuv's functions"
link partly -s -Wl,--export-dynamic-symbol='uv_[rt]*'
refused partly 'exports only'
link static -static 2>/dev/null
refused static 'is linked statically'
link early early.o
refused early 'opens an event loop while it is still being loaded'
cc -o twice program.o "$archive" -Wl,--no-as-needed "$PWD/libinside.so" -Wl,--exclude-libs,ALL
refused twice 'has a second libuv'
cc -O2 -flto -rdynamic -I"$root/include" -o inlined "$root/test/embedded/program.c" \
  "$root/test/embedded/stand_in.c"
refused inlined 'was optimised at link time'

# From a prefix that has moved to a path with a space, or that lacks a part.
cp -R "$prefix" 'moved prefix'
launcher='moved prefix/bin/xuv-run'
expect_equal "$(switched ./listed ./listed | xargs)" "$on_xuv $on_xuv"
expect_equal "$(switched ./wrapper)" "$on_xuv"
rm "moved prefix${library#"$prefix"}"
refused listed 'libuv.so.1 is missing'
