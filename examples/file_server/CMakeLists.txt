# The same server with only libuv's calls; with xuv's scopes, hand-over, cork and send-file; and,
# where OpenSSL is found, behind a TLS filter as well.

set(shared connection.c http.c main.c reply.c)
set(on_xuv xuv/hand_over.c xuv/lifetime.c xuv/transfer.c)
xuv_add_example(file_server ${shared} plain.c hand_over.c lifetime.c transfer.c)
xuv_add_example(file_server_xuv ${shared} plain.c ${on_xuv})

if(NOT CMAKE_CROSSCOMPILING)
  find_package(OpenSSL 1.1.1 QUIET)
endif()
if(OpenSSL_FOUND)
  xuv_add_example(file_server_tls ${shared} tls/tls_filter.c tls/wire.c ${on_xuv})
  target_link_libraries(file_server_tls PRIVATE OpenSSL::SSL)
endif()
