# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# xuv's task queues, with Node.js on its own libuv as the oracle for their order.

# shellcheck disable=SC2046 # pkg-config gives several words.
cc "$here/task-order/interpreter.c" -o interpreter -Wl,-rpath,"${library%/xuv/*}" \
  $(PKG_CONFIG_PATH=${library%/xuv/*}/pkgconfig pkg-config --cflags --libs xuv)
"$cache/node/bin/node" "$here/task-order/compare.js" ./interpreter
