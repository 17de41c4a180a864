/* Streams: every byte arrives once and in order, and so does every request's callback. The peer is
 * a bare socket. */
#include <netinet/tcp.h>
#include <sys/un.h>
#include <unistd.h>

#include "model.h"

enum {
  SMALL_BUFFER = 4096,
  QUIET_WRITES = 40 /* as many small writes as surely fit a socket */
};

struct stream {
  struct subject subject;
  uv_connect_t connect;
  uv_shutdown_t shutdown;
  int peer; /* -1 once it has hung up */
  bool connecting, reading, shutting, peer_shut, in_write_callback;
  unsigned writes_made, writes_ended;
  uint64_t wrote_in;                   /* the iteration of the last write */
  size_t offered, confirmed, peer_got; /* bytes on the way out */
  size_t peer_sent, got;               /* and in */
};

struct write {
  uv_write_t req;
  unsigned number;
  size_t end;
};

static bool is_allowed(const struct stream *stream, int status) {
  if (status == UV_ECANCELED)
    return stream->subject.closing || stream->peer < 0;
  bool broken = status == UV_EPIPE || status == UV_ECONNRESET || status == UV_ENOTCONN;
  return status == 0 || (broken && stream->peer < 0);
}

/* The peer */

static void peer_drain(struct stream *stream, unsigned reads) {
  static char bytes[LONGEST_PART];
  for (; stream->peer >= 0 && reads > 0; reads--) {
    ssize_t size = recv(stream->peer, bytes, sizeof bytes, MSG_DONTWAIT);
    if (size == 0)
      REQUIRE(stream->subject.closing || (stream->shutting && stream->peer_got == stream->offered));
    if (size <= 0)
      return;
    REQUIRE(bytes_match(bytes, (size_t)size, stream->peer_got));
    stream->peer_got += (size_t)size;
    REQUIRE(stream->peer_got <= stream->offered);
  }
}

/* libuv may try a backlog again before it polls, and xuv does not, so a peer that made room just
 * then would tell them apart. */
static bool peer_must_wait(const struct stream *stream) {
  return stream->subject.as.stream.write_queue_size > 0 && !program.profile->nondeterministic &&
         (program.running || stream->wrote_in == program_iteration());
}

static void peer_act(struct stream *stream) {
  if (stream->peer < 0 || peer_must_wait(stream))
    return;
  if (one_in(16) && (program.profile->nondeterministic || stream->subject.requests < 2)) {
    note(&stream->subject, "peer hangs up");
    close(stream->peer);
    stream->peer = -1;
  } else if (one_in(16)) {
    note(&stream->subject, "peer shuts down");
    shutdown(stream->peer, SHUT_WR);
    stream->peer_shut = true;
  } else if (one_in(2)) {
    peer_drain(stream, 1 + pick(2));
    note(&stream->subject, "peer has read %zu", stream->peer_got);
  } else if (!stream->peer_shut) {
    ssize_t size = send(stream->peer, bytes_at(stream->peer_sent), 1 + pick(200), MSG_DONTWAIT);
    stream->peer_sent += size > 0 ? (size_t)size : 0;
    note(&stream->subject, "peer has sent %zu", stream->peer_sent);
  }
}

/* Callbacks */

static void on_alloc(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  static char room[64];
  (void)suggested;
  callback_begin(PHASE_ANY);
  REQUIRE(((struct stream *)handle)->reading);
  *buffer = uv_buf_init(room, one_in(2) ? sizeof room : 1 + pick(sizeof room));
}

static void on_read(uv_stream_t *handle, ssize_t size, const uv_buf_t *buffer) {
  struct stream *stream = (struct stream *)handle;
  callback_begin(PHASE_POLL);
  note(&stream->subject, "<- read %zd", size);
  REQUIRE(stream->reading && !stream->subject.closing && !stream->connecting);
  if (size >= 0) {
    REQUIRE(bytes_match(buffer->base, (size_t)size, stream->got));
    stream->got += (size_t)size;
    REQUIRE(stream->got <= stream->peer_sent);
  } else {
    REQUIRE(stream->peer < 0 || (size == UV_EOF && stream->peer_shut));
    REQUIRE(stream->peer < 0 || stream->got == stream->peer_sent);
    REQUIRE(size == UV_EOF || size == UV_ECONNRESET || size == UV_EPIPE);
    stream->reading = false;
    if (size != UV_EOF)
      uv_read_stop(handle);
  }
  callback_end(&stream->subject);
}

static void on_write(uv_write_t *req, int status) {
  struct stream *stream = (struct stream *)req->handle;
  struct write *write = (struct write *)req;
  callback_begin(PHASE_ANY);
  note(&stream->subject, "<- write %u ended with %d", write->number, status);
  REQUIRE(write->number == stream->writes_ended++);
  REQUIRE(is_allowed(stream, status) && !stream->connecting);
  if (status == 0)
    stream->confirmed = write->end;
  free(write);
  request_end(&stream->subject);
  stream->in_write_callback = true;
  callback_end(&stream->subject);
  stream->in_write_callback = false;
}

static void on_shutdown(uv_shutdown_t *req, int status) {
  struct stream *stream = (struct stream *)req->handle;
  callback_begin(PHASE_ANY);
  note(&stream->subject, "<- shutdown ended with %d", status);
  REQUIRE(is_allowed(stream, status) && stream->writes_ended == stream->writes_made);
  request_end(&stream->subject);
  callback_end(&stream->subject);
}

static void on_connect(uv_connect_t *req, int status) {
  struct stream *stream = (struct stream *)req->handle;
  callback_begin(PHASE_ANY);
  note(&stream->subject, "<- connect ended with %d", status);
  REQUIRE(stream->connecting && is_allowed(stream, status));
  stream->connecting = false;
  request_end(&stream->subject);
  callback_end(&stream->subject);
}

/* Opening */

static void connect_to_peer(struct stream *stream, bool tcp) {
  union {
    struct sockaddr any;
    struct sockaddr_in ip;
    struct sockaddr_un local;
  } address = {.ip = {.sin_family = tcp ? AF_INET : AF_UNIX}};
  address.ip.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  int listener = socket(address.any.sa_family, SOCK_STREAM, 0);

  /* Given only a family, Linux invents an abstract name. */
  REQUIRE(bind(listener, &address.any, tcp ? sizeof address.ip : sizeof(sa_family_t)) == 0);
  REQUIRE(listen(listener, 1) == 0 && getsockname(listener, &address.any, &size) == 0);
  union uv_any_handle *as = &stream->subject.as;
  if (tcp) {
    REQUIRE(uv_tcp_init(program.loop, &as->tcp) == 0 && uv_tcp_nodelay(&as->tcp, 1) == 0);
    REQUIRE(uv_tcp_connect(&stream->connect, &as->tcp, &address.any, on_connect) == 0);
  } else {
    REQUIRE(uv_pipe_init(program.loop, &as->pipe, 0) == 0);
    REQUIRE(uv_pipe_connect2(&stream->connect, &as->pipe, address.local.sun_path,
                             size - sizeof(sa_family_t), 0, on_connect) == 0);
  }
  stream->peer = accept(listener, NULL, NULL);
  REQUIRE(stream->peer >= 0);
  close(listener);
  if (tcp)
    setsockopt(stream->peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  stream->connecting = true;
  request_begin(&stream->subject);
}

static void open_stream(struct subject *subject) {
  struct stream *stream = (struct stream *)subject;
  bool quiet = program.profile->quiet_peers;
  if (!quiet && one_in(2)) {
    note(subject, "connect");
    connect_to_peer(stream, program.profile->nondeterministic && !one_in(3));
  } else {
    int pair[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    REQUIRE(uv_pipe_init(program.loop, &subject->as.pipe, 0) == 0);
    REQUIRE(uv_pipe_open(&subject->as.pipe, pair[0]) == 0);
    stream->peer = pair[1];
  }
  if (!quiet)
    REQUIRE(uv_send_buffer_size(&subject->as.handle, &(int){SMALL_BUFFER}) == 0);
}

/* Steps */

static void write_some(struct stream *stream, bool only_try) {
  bool quiet = program.profile->quiet_peers;
  uv_buf_t buffers[6];
  unsigned count = one_in(2) ? 1 : 1 + pick(6);
  size_t end = stream->offered;
  for (unsigned i = 0; i < count; end += buffers[i++].len) {
    /* libuv takes one more poll over a write that ends in an empty buffer, and does not make
     * others wait behind one that is all empty. */
    bool may_wait = stream->connecting || stream->peer < 0;
    unsigned least = (i > 0 || may_wait) && i + 1 == count && !program.profile->nondeterministic;
    buffers[i] = uv_buf_init(bytes_at(end), least + (!quiet && one_in(8) ? pick(20000) : pick(20)));
  }
  if (quiet && stream->writes_made == QUIET_WRITES)
    return;

  int result;
  if (only_try) {
    result = uv_try_write(&stream->subject.as.stream, buffers, count);
    stream->offered += result > 0 ? (size_t)result : 0;
    REQUIRE(stream->offered <= end);
  } else {
    struct write *write = malloc(sizeof *write);
    REQUIRE(write);
    *write = (struct write){.number = stream->writes_made, .end = end};
    result = uv_write(&write->req, &stream->subject.as.stream, buffers, count, on_write);
    if (result == 0) {
      stream->writes_made++;
      stream->wrote_in = program_iteration();
      stream->offered = end;
      request_begin(&stream->subject);
    } else {
      free(write);
    }
  }
  note(&stream->subject, "%s up to %zu: %d, %zu queued", only_try ? "try" : "write", end, result,
       stream->subject.as.stream.write_queue_size);
  if (result != UV_EAGAIN || !only_try)
    REQUIRE(stream->shutting ? result == UV_EPIPE : result >= 0 || is_allowed(stream, result));
}

static void shut_down(struct stream *stream) {
  /* From a write callback, libuv's shutdown is called back before the callbacks of newer writes. */
  if (stream->in_write_callback && stream->subject.requests > 0 &&
      !program.profile->nondeterministic)
    return;
  uv_shutdown_t spare;
  uv_shutdown_t *req = stream->shutting ? &spare : &stream->shutdown;
  int result = uv_shutdown(req, &stream->subject.as.stream, on_shutdown);
  note(&stream->subject, "shutdown: %d", result);
  REQUIRE(stream->shutting ? result == UV_ENOTCONN : is_allowed(stream, result));
  if (result == 0) {
    stream->shutting = true;
    request_begin(&stream->subject);
  }
}

static void set_reading(struct stream *stream, bool on) {
  uv_stream_t *handle = &stream->subject.as.stream;
  int result = on ? uv_read_start(handle, on_alloc, on_read) : uv_read_stop(handle);
  note(&stream->subject, "%s reading: %d", on ? "start" : "stop", result);
  REQUIRE(on && stream->reading ? result == UV_EALREADY : is_allowed(stream, result));
  if (result == 0)
    stream->reading = on;
}

static void act(struct subject *subject) {
  struct stream *stream = (struct stream *)subject;
  unsigned choice = pick(24);
  /* libuv can lose a shutdown that waits for a connection. */
  if (choice == 0 && stream->connecting && !program.profile->nondeterministic)
    return;
  /* It may leave a write behind a failed one to the poll, ahead of other streams' callbacks. */
  if (choice < 10 && stream->peer < 0 && subject->requests > 0 && program.profile->quiet_peers)
    return;
  if (choice == 0)
    shut_down(stream);
  else if (choice < 10)
    write_some(stream, choice < 3);
  else if (choice < 15 && !program.profile->quiet_peers)
    set_reading(stream, choice < 14);
  else
    peer_act(stream);
}

static void verify(struct subject *subject) {
  const struct stream *stream = (struct stream *)subject;
  REQUIRE(!uv_is_active(&subject->as.handle) == !stream->reading);
  REQUIRE(subject->as.stream.write_queue_size <= stream->offered - stream->confirmed);
  REQUIRE(subject->as.stream.write_queue_size == 0 || stream->writes_ended < stream->writes_made);
}

static bool drain(struct subject *subject) {
  struct stream *stream = (struct stream *)subject;
  if (!peer_must_wait(stream))
    peer_drain(stream, 100);
  if (stream->peer < 0 || stream->peer_shut ? stream->reading
                                            : stream->reading && stream->got < stream->peer_sent)
    return false;
  return stream->peer < 0 || stream->peer_got == stream->offered;
}

/* TCP may still be delivering, or have dropped the rest for a reset. */
static void closed(struct subject *subject) {
  struct stream *stream = (struct stream *)subject;
  if (stream->peer < 0)
    return;
  peer_drain(stream, 100);
  REQUIRE(subject->as.handle.type == UV_TCP || stream->peer_got >= stream->confirmed);
  close(stream->peer);
}

const struct kind stream_kind = {"stream",         sizeof(struct stream), open_stream,     act,
                                 .verify = verify, .drain = drain,        .closed = closed};
