# shellcheck shell=sh
# Assertions for the tests that are shell scripts; see scripts/lib/cases.sh.

fail() {
  printf 'failed: %s\n' "$*" >&2
  exit 1
}

# skip REASON: ends the case. test/skips.txt must list the reason.
skip() {
  printf 'SKIP all: %s\n' "$*"
  exit 77
}

# expect_equal ACTUAL EXPECTED
expect_equal() {
  [ "$1" = "$2" ] || fail "expected '$2' but got '$1'"
}

# expect_within TEXT PART
expect_within() {
  case $1 in
  *"$2"*) ;;
  *) fail "expected '$2' within '$1'" ;;
  esac
}

# expect_failure STATUS MESSAGE COMMAND...
expect_failure() {
  expected_status=$1 message=$2 status=0
  shift 2
  output=$("$@" 2>&1) || status=$?
  expect_within "$output" "$message"
  expect_equal "$status" "$expected_status"
}

# wait_until COMMAND...
wait_until() {
  tries=0
  until "$@"; do
    [ $((tries += 1)) -lt 600 ] || fail "gave up waiting for: $*"
    sleep 0.05
  done
}

# expect_loaded LIBRARY MAPS...: each copy of a /proc/PID/maps has LIBRARY and no other libuv.
expect_loaded() {
  expected_library=$(realpath "$1")
  shift
  for maps; do
    expect_equal "$(sed -n 's|^[^/]*\(/.*/libx\{0,1\}uv[.-][^/]*\)$|\1|p' "$maps" | sort -u)" \
      "$expected_library"
  done
}
