/* Moves a new connection from the loop that accepted it to the one that will serve it. */

#include "../server.h"

#include <stdlib.h>
#include <xuv.h>

int hand_over_expect(struct server *server, bool expect) {
  return expect ? xuv_loop_ref(&server->loop) : xuv_loop_unref(&server->loop);
}

static void on_arrived(xuv_move_t *move, int status) {
  connection_start(move->handle->data, status);
  free(move);
}

int hand_over(struct connection *connection, struct server *server) {
  xuv_move_t *move = malloc(sizeof *move);
  uv_handle_t *socket = (uv_handle_t *)&connection->socket;
  int error = move ? xuv_move(move, socket, &server->loop, on_arrived) : UV_ENOMEM;
  if (error < 0)
    free(move);
  return error;
}
