#!/bin/sh
# compare.sh MODEL DROP-IN [FIRST-SEED COUNT]: runs MODEL, which is linked with libuv, on libuv and
# then on xuv's drop-in. The two logs must be the same.
set -eu
model=$1 dropin=$2 first=${3:-1} count=${4:-1500}
logs=$(mktemp -d)
trap 'rm -r "$logs"' EXIT

"$model" "$first" "$count" log >"$logs/libuv"
LD_PRELOAD=$dropin "$model" "$first" "$count" log >"$logs/xuv"
for library in libuv xuv; do
  [ "$(head -n 1 "$logs/$library")" = $library ] || { echo "$library was not loaded" && exit 1; }
  sed -i 1d "$logs/$library"
done

if cmp -s "$logs/libuv" "$logs/xuv"; then
  echo "The logs are the same: $(grep -c ' <- ' "$logs/xuv") callbacks, from seed $first."
  exit
fi
line=$(cmp "$logs/libuv" "$logs/xuv" 2>&1 | sed 's/.* //')
seed=$(sed -n "${line}s/,.*//p" "$logs/libuv")
for library in libuv xuv; do
  grep "^$seed," "$logs/$library" >"$logs/$library.log"
done
diff -U 25 "$logs/libuv.log" "$logs/xuv.log" | head -n 45
echo "xuv differs from libuv in $seed."
exit 1
