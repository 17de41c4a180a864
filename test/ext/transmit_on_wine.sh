# shellcheck shell=sh disable=SC2154 # scripts/lib/cases.sh sets the variables.
# xuv_write_file() uses TransmitFile() only on Windows Server, which Wine can pose as for a program.
# A peer that has gone is left out, since Wine then never completes the call.

"$root/scripts/wine" reg add 'HKCU\Software\Wine\AppDefaults\stream_on_server.exe' \
  /v Version /d win2003 /f
cp "$root/build/mingw64/test/ext_stream.exe" stream_on_server.exe
for name in file_ranges_keep_their_place_among_other_writes \
  nothing_is_sent_after_a_file_that_falls_short; do
  WINEDEBUG=-all,+winsock "$root/scripts/wine" stream_on_server.exe $name 2>trace ||
    fail "$(grep -v :winsock: trace)"
  grep -q 'TransmitFile socket' trace || fail "$name did not call TransmitFile()"
done
