# shellcheck shell=sh disable=SC2154 # scripts/lib/cases.sh sets the variables.
# Both builds of the file server, under Wine, serve wrk's 100 connections without an error.

has_port() {
  port=$(tr -d '\r' <log | sed -n '1s|.*:\([0-9][0-9]*\)/*$|\1|p')
  [ -n "$port" ]
}

mkdir site
head -c 4096 /dev/urandom >site/4k.bin
export WINEPATH="$root/build/mingw64"
seconds=10

for program in file_server file_server_xuv; do
  : >log
  "$root/scripts/wine" "$root/build/mingw64/examples/$program.exe" --port 0 site >log 2>&1 &
  server=$!
  trap 'kill -9 "$server"; cat log' EXIT
  wait_until has_port
  report=$(wrk --threads 1 --connections 100 --duration "${seconds}s" --timeout 10s \
    "http://127.0.0.1:$port/4k.bin")
  echo "$report"
  expect_within "$report" 'Requests/sec'
  case $report in
  *' 0 requests in'* | *'Socket errors'* | *Non-2xx*) fail "$program failed some requests" ;;
  esac
  kill -9 "$server" || fail "$program did not survive"
  trap - EXIT
done
