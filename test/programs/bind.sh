# shellcheck shell=sh disable=SC2154 # scripts/stages/programs.sh sets the variables.
# BIND serves a zone on loopback to dig. It has no reason to send a packet anywhere else.

port=$(/usr/bin/python3 -c \
  'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')

cat >named.conf <<END
options {
  directory ".";
  pid-file none;
  session-keyfile none;
  listen-on port $port { 127.0.0.1; };
  listen-on-v6 { none; };
  allow-transfer { 127.0.0.1; };
  recursion no;
  dnssec-validation no;
  notify no;
};
controls { };
zone "xuv.test" { type primary; file "zone"; };
END

# write_zone SERIAL: 5,000 hosts, and one answer too long for a datagram.
write_zone() {
  echo "@ 60 SOA ns root $1 60 60 60 60"
  echo '@ NS ns'
  echo 'ns A 127.0.0.1'
  seq 5000 | awk '{ print "host" $1, "TXT", $1 }'
  seq 40 | awk '{ printf "long TXT %0100d\n", $1 }'
} >zone

ask() {
  "$launcher" dig -r @127.0.0.1 -p "$port" +norecurse "$@"
}

has_serial() {
  [ "$(ask +short xuv.test SOA)" = "ns.xuv.test. root.xuv.test. $1 60 60 60 60" ]
}

write_zone 1
"$launcher" named -g -n 2 -c named.conf 2>named.log &
server=$!
trap 'kill $server; cat named.log' EXIT
wait_until grep -q ' running$' named.log
cat "/proc/$server/maps" >named.maps

seq 300 | sed 's/.*/host&.xuv.test TXT/' >questions
for transport in +notcp +tcp '+tcp +keepopen'; do
  # shellcheck disable=SC2086 # One or two options.
  expect_equal "$(ask +short $transport -f questions)" "$(seq 300 | sed 's/.*/"&"/')"
done
expect_within "$(ask missing.xuv.test)" 'status: NXDOMAIN'
expect_within "$(ask long.xuv.test TXT)" 'Truncated, retrying in TCP mode'
expect_equal "$(ask +short long.xuv.test TXT | wc -l)" 40
expect_equal "$(ask xuv.test AXFR | grep -c '^host')" 5000

# dig waits for its questions for as long as it takes to see what it has loaded.
mkfifo later
"$launcher" dig -r @127.0.0.1 -p "$port" +short -f later >answer &
{
  cat "/proc/$!/maps" >dig.maps
  echo ns.xuv.test
} >later
wait $!
expect_equal "$(cat answer)" 127.0.0.1

write_zone 2
kill -HUP $server
wait_until has_serial 2

kill -TERM $server
trap 'cat named.log' EXIT
wait $server
expect_loaded "$library" named.maps dig.maps
