# The same server twice: with only libuv's calls, and with xuv's idle timeout, cork and send-file.

set(shared connection.c http.c main.c reply.c)
xuv_add_example(file_server ${shared} idle.c transfer.c)
xuv_add_example(file_server_xuv ${shared} xuv/idle.c xuv/transfer.c)
