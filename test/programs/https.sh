# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# The file server behind its TLS filter, tried with curl and openssl. HTTPS_SERVER names another build.

program=${HTTPS_SERVER:-$root/build/release/examples/file_server_tls}
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=xuv \
  -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem 2>/dev/null
mkdir site
echo hello >site/hello.txt
openssl rand -out site/large 100000000
head -c 12000000 site/large >site/medium

expect_failure 2 '--certificate is missing' "$program" site
expect_failure 2 'no PEM certificate' "$program" --certificate site/hello.txt site
expect_failure 2 'no PEM key' "$program" --certificate certificate.pem site

"$program" --port 0 --idle-ms 3000 --certificate certificate.pem --key key.pem site >announcement &
server=$!
trap 'kill $server 2>/dev/null' EXIT
wait_until grep -q Listening announcement
url=$(sed 's/Listening on //' announcement)

get() {
  curl -fsS --noproxy '*' --cacert certificate.pem "$@"
}

client() {
  openssl s_client -connect "${url#https://}" -CAfile certificate.pem -verify_return_error "$@"
}

descriptors() {
  find "/proc/$server/fd" -lname 'socket:*' | wc -l
}

is_quiet() {
  [ "$(descriptors)" -eq "$at_rest" ]
}

peak_kib() {
  awk '/^VmHWM/ { print $2 }' "/proc/$server/status"
}

at_rest=$(descriptors)
expect_equal "$(get "$url/hello.txt" "$url/hello.txt" | tr '\n' ' ')" 'hello hello '
expect_equal "$(get --tls-max 1.2 "$url/hello.txt")" hello
before=$(peak_kib)
get "$url/large" | cmp - site/large

# A slow reader outlasts the idle timeout, and what it has yet to read is not held in memory.
get --limit-rate 3M "$url/medium" | cmp - site/medium
[ $(($(peak_kib) - before)) -lt 8000 ] || fail "the server grew from $before to $(peak_kib) KiB"

# The server ends with close_notify, without which s_client fails.
printf 'GET /hello.txt HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n' |
  client -ign_eof -msg >conversation 2>&1
expect_within "$(cat conversation)" hello
grep -q '^<<< .*close_notify' conversation || fail "no close_notify came: $(cat conversation)"

# Peers that vanish without close_notify: while idle, and in the middle of a download.
for path in hello.txt large; do
  printf 'GET /%s HTTP/1.1\r\nHost: x\r\n\r\n' $path >request
  rm -f replies && mkfifo replies
  openssl s_client -connect "${url#https://}" -quiet <request >replies 2>/dev/null &
  peer=$!
  exec 3<replies
  read -r status_line <&3
  expect_within "$status_line" '200 OK'
  kill -KILL $peer
  exec 3<&-
  wait_until is_quiet
done

# Nor does one that speaks no TLS do any harm.
curl -sS --noproxy '*' "http${url#https}/hello.txt" && fail 'plain HTTP was answered'
expect_equal "$(get "$url/hello.txt")" hello
wait_until is_quiet

trap - EXIT
kill $server
wait $server
