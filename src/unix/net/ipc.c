/* Passing descriptors over a Unix socket. */
#include "base/memory.h"
#include "net/net.h"

/* The most that Linux lets one message carry. */
enum {
  PER_MESSAGE = 253
};

struct descriptor_queue {
  size_t first;
  size_t end;
  size_t capacity;
  int fds[];
};

union rights {
  struct cmsghdr header;
  char bytes[sizeof(struct cmsghdr) + sizeof(max_align_t) * 2 + PER_MESSAGE * sizeof(int)];
};

/* Comes before the read, after which a shortage of memory would lose descriptors. */
static bool make_room(struct transport *transport) {
  struct descriptor_queue *queue = transport->received;
  size_t count = queue ? queue->end - queue->first : 0;
  if (queue && queue->capacity - queue->end >= PER_MESSAGE)
    return true;
  size_t capacity = (count + PER_MESSAGE) * 2;
  struct descriptor_queue *larger = memory_allocate(sizeof *larger + capacity * sizeof(int));
  if (!larger)
    return false;
  *larger = (struct descriptor_queue){0, count, capacity};
  if (queue)
    memcpy(larger->fds, queue->fds + queue->first, count * sizeof(int));
  memory_free(queue);
  transport->received = larger;
  return true;
}

ssize_t ipc_read(uv_stream_t *stream, const uv_buf_t *buffer) {
  struct transport *transport = transport_of(stream);
  if (!make_room(transport))
    return UV_ENOMEM;
  union rights rights;
  struct msghdr message = {.msg_iov = (struct iovec *)buffer,
                           .msg_iovlen = 1,
                           .msg_control = &rights,
                           .msg_controllen = CMSG_LEN(PER_MESSAGE * sizeof(int))};
  ssize_t size = descriptor_receive(transport->watcher.fd, &message);
  if (size < 0)
    return size;

  struct descriptor_queue *queue = transport->received;
  for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
    if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS)
      continue;
    size_t count = (part->cmsg_len - CMSG_LEN(0)) / sizeof(int);
    memcpy(queue->fds + queue->end, CMSG_DATA(part), count * sizeof(int));
    queue->end += count;
  }
  if (message.msg_flags & MSG_CTRUNC)
    loop_report_trouble(handle_loop(stream), stream, "cannot receive a handle", UV_EMFILE);
  return size;
}

ssize_t ipc_write(int fd, struct msghdr *message, uv_stream_t *send_handle, int flags) {
  int sent_fd;
  if (uv_fileno((uv_handle_t *)send_handle, &sent_fd) != 0)
    return UV_EBADF;
  union rights rights;
  memset(&rights, 0, CMSG_SPACE(sizeof sent_fd));
  rights.header.cmsg_level = SOL_SOCKET;
  rights.header.cmsg_type = SCM_RIGHTS;
  rights.header.cmsg_len = CMSG_LEN(sizeof sent_fd);
  memcpy(CMSG_DATA(&rights.header), &sent_fd, sizeof sent_fd);
  struct msghdr with_rights = *message;
  with_rights.msg_control = &rights;
  with_rights.msg_controllen = CMSG_SPACE(sizeof sent_fd);
  ssize_t size = count_of(sendmsg(fd, &with_rights, flags));
  /* macOS says EMSGSIZE when the socket has no room for the descriptor. */
  return size == UV_EMSGSIZE ? UV_EAGAIN : size;
}

int transport_pipe_pending_count(uv_pipe_t *pipe) {
  const struct descriptor_queue *queue = transport_of(pipe)->received;
  return queue ? (int)(queue->end - queue->first) : 0;
}

uv_handle_type transport_pipe_pending_type(uv_pipe_t *pipe) {
  const struct descriptor_queue *queue = transport_of(pipe)->received;
  return uv_guess_handle(queue->fds[queue->first]);
}

int ipc_take(uv_stream_t *stream) {
  struct descriptor_queue *queue = transport_of(stream)->received;
  if (!queue || queue->first == queue->end)
    return -1;
  int fd = queue->fds[queue->first++];
  if (queue->first == queue->end)
    queue->first = queue->end = 0;
  return fd;
}

void ipc_close(uv_stream_t *stream) {
  for (int fd; (fd = ipc_take(stream)) >= 0;)
    descriptor_close(fd);
  memory_free(transport_of(stream)->received);
  transport_of(stream)->received = NULL;
}
