/* Listeners: each caller is offered once, in the order of arrival, and none while another waits to
 * be accepted. Every caller ends up refused or hung up on. The callers are on another host. */
#include "model.h"

enum {
  CALLERS = 8
};

struct listener {
  struct subject subject;
  int port;
  int caller_ports[CALLERS];
  unsigned called, accepted;
  bool offered;
};

struct caller {
  uv_tcp_t tcp;
  uv_connect_t connect;
};

static unsigned callers_left;

/* The callers */

static void free_caller(uv_handle_t *handle) {
  callers_left--;
  free(handle);
}

static void lend_a_byte(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  static char byte;
  (void)handle, (void)suggested;
  *buffer = uv_buf_init(&byte, 1);
}

static void on_caller_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)buffer;
  REQUIRE(size == UV_EOF || size == UV_ECONNRESET);
  uv_close((uv_handle_t *)stream, free_caller);
}

static void on_caller_connect(uv_connect_t *req, int status) {
  REQUIRE(status == 0 || status == UV_ECONNREFUSED);
  if (status)
    uv_close((uv_handle_t *)req->handle, free_caller);
  else
    REQUIRE(uv_read_start(req->handle, lend_a_byte, on_caller_read) == 0);
}

static int port_of(const uv_tcp_t *tcp, int (*get)(const uv_tcp_t *, struct sockaddr *, int *)) {
  struct sockaddr_in address;
  REQUIRE(get(tcp, (struct sockaddr *)&address, &(int){sizeof address}) == 0);
  return ntohs(address.sin_port);
}

static void call(struct listener *listener) {
  struct sockaddr_in address;
  struct caller *caller = malloc(sizeof *caller);
  note(&listener->subject, "caller %u", listener->called);
  REQUIRE(caller && uv_tcp_init(world_peer(), &caller->tcp) == 0);
  REQUIRE(uv_ip4_addr(WORLD_ADDRESS, listener->port, &address) == 0);
  REQUIRE(uv_tcp_connect(&caller->connect, &caller->tcp, (struct sockaddr *)&address,
                         on_caller_connect) == 0);
  listener->caller_ports[listener->called++] = port_of(&caller->tcp, uv_tcp_getsockname);
  callers_left++;
}

bool listeners_have_callers(void) {
  return callers_left > 0;
}

/* The listener */

static void on_connection(uv_stream_t *handle, int status) {
  struct listener *listener = (struct listener *)handle;
  callback_begin(PHASE_POLL);
  note(&listener->subject, "<- connection");
  REQUIRE(status == 0 && !listener->subject.closing);
  REQUIRE(!listener->offered && listener->accepted < listener->called);
  listener->offered = true;
  callback_end(&listener->subject);
}

static void free_client(uv_handle_t *handle) {
  callback_begin(PHASE_CLOSE);
  free(handle);
}

static void accept_one(struct listener *listener) {
  uv_tcp_t *client = malloc(sizeof *client);
  REQUIRE(client && uv_tcp_init(program.loop, client) == 0);
  int result = uv_accept(&listener->subject.as.stream, (uv_stream_t *)client);
  note(&listener->subject, "accept: %d", result);
  REQUIRE(result == (listener->offered ? 0 : UV_EAGAIN));
  if (result == 0)
    REQUIRE(port_of(client, uv_tcp_getpeername) == listener->caller_ports[listener->accepted++]);
  listener->offered = false;
  uv_close((uv_handle_t *)client, free_client);
}

static void open_listener(struct subject *subject) {
  struct sockaddr_in address;
  int port = ((struct listener *)subject)->port = 1000 + (int)subject->id;
  REQUIRE(uv_ip4_addr("0.0.0.0", port, &address) == 0);
  REQUIRE(uv_tcp_init(program.loop, &subject->as.tcp) == 0);
  REQUIRE(uv_tcp_bind(&subject->as.tcp, (struct sockaddr *)&address, 0) == 0);
  REQUIRE(uv_listen(&subject->as.stream, CALLERS, on_connection) == 0);
}

static void act(struct subject *subject) {
  struct listener *listener = (struct listener *)subject;
  if (one_in(10))
    REQUIRE(uv_listen(&subject->as.stream, CALLERS, on_connection) == 0);
  else if (one_in(2) && listener->called < CALLERS)
    call(listener);
  else
    accept_one(listener);
}

static void verify(struct subject *subject) {
  REQUIRE(uv_is_active(&subject->as.handle));
}

static bool is_due(struct subject *subject, uint64_t time) {
  const struct listener *listener = (struct listener *)subject;
  return time == END_OF_TIME && !listener->offered && listener->accepted < listener->called;
}

static bool drain(struct subject *subject) {
  struct listener *listener = (struct listener *)subject;
  if (listener->offered)
    accept_one(listener);
  return listener->accepted == listener->called;
}

const struct kind listener_kind = {"listener",       sizeof(struct listener), open_listener, act,
                                   .verify = verify, .is_due = is_due,        .drain = drain};
