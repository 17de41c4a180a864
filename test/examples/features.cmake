# Runs each of examples/features in the current folder, and checks what it prints. PROGRAMS is where
# they were built, POLLER the back end, and EMULATOR what runs them, if anything.
cmake_minimum_required(VERSION 3.21)

# expect(NAME PATTERN [ARGUMENT...])
function(expect name pattern)
  if(POLLER STREQUAL "iocp")
    string(APPEND name .exe)
  endif()
  execute_process(COMMAND ${EMULATOR} "${PROGRAMS}/${name}" ${ARGN}
    RESULT_VARIABLE status OUTPUT_VARIABLE output TIMEOUT 60)
  string(REPLACE "\r" "" output "${output}")
  if(NOT status STREQUAL "0" OR NOT output MATCHES "${pattern}")
    message(SEND_ERROR "${name} ended with '${status}' and printed:\n${output}\nExpected:\n${pattern}")
  endif()
endfunction()

expect(stuck_loop "^notice: slow timer callback.*\nstill alive:\ntimer [^\n]* every 60000 ms[^\n]*\n$")
expect(virtual_time "^gave up after 36 attempts and 86895 s\n$")
expect(fine_timer "^40 ticks took [1-9][0-9]+\\.[0-9]+ ms\n$")
expect(own_pool "^row 1: ant\nrow 2: bee\nrow 3: cat\n$")
expect(own_stream "^HELLO\n.EOF.\n$")
expect(connect_by_name "^connected to 127.0.0.1\n$")
expect(connect_options "^asked for sql of ledger over IPv4\nsent 5 bytes\n$")
expect(peer_credentials "^the client is this process\n$")
expect(lease "^the lease has run out\n$")
expect(cancel_write "^ECANCELED after 4096 bytes\n$")
expect(post_pump_drain "^hello from another thread\npumped 26 bytes\n(closed a tcp handle\n)+$")
expect(scope_deadline "^still searching\nthe search has stopped\nthe task is over: ETIMEDOUT\n$")
expect(hand_over "^first thread: Hello,\nsecond thread: world\n$")

expect(udp_runs "^0123456789\nECN mark [02]\ngot all\n$")
expect(process_tree "^started *\nexit status 0, and nothing is left\n$")

file(REMOVE counter.txt)
expect(locked_update "^this is run 1\n$")
expect(locked_update "^this is run 2\n$")

file(WRITE poem.txt "Tyger Tyger")
expect(stream_control "^.oops: ECANCELED.\nThe file begins with 'Tyger'.\n.closed for being idle.\n$"
  poem.txt)

file(REMOVE timeline.json)
expect(timeline "^wrote timeline.json\n$")
file(READ timeline.json trace)
string(JSON events LENGTH "${trace}")
string(REGEX MATCHALL "\"cat\":\"pool\"" jobs "${trace}")
list(LENGTH jobs jobs)
if(NOT jobs EQUAL 3)
  message(SEND_ERROR "timeline.json has ${jobs} jobs among its ${events} events")
endif()

if(NOT POLLER STREQUAL "iocp")
  expect(pseudo_terminal "43 132\n.*exit status 7, which the watch saw\n$")
elseif(EMULATOR) # The shell ends without reading.
  message(STATUS "SKIP pseudo_terminal: Wine gives a child on a pseudo-console no standard handles")
  expect(pseudo_terminal "which the watch saw\n$")
else()
  expect(pseudo_terminal "exit status 7, which the watch saw\n$")
endif()

if(POLLER STREQUAL "epoll")
  expect(recursive_watch_linux "src/lib/new.c\n$")
endif()
