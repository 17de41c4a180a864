/* Readiness for UDP, poll handles and TCP writes, from the socket driver's own poll call (AFD). It
 * is overlapped, reports once, and works whatever port the socket itself belongs to. */
#include "io/poll.h"
#include "io/udp.h"
#include "net/net.h"

enum {
  IOCTL_AFD_POLL = 0x00012024,
  AFD_RECEIVE = 0x001,
  AFD_URGENT = 0x002,
  AFD_SEND = 0x004,
  AFD_DISCONNECT = 0x008,
  AFD_ABORT = 0x010,
  AFD_LOCAL_CLOSE = 0x020,
  AFD_ACCEPT = 0x080,
  AFD_CONNECT_FAIL = 0x100,
};

#define BASE_HANDLE _WSAIOR(IOC_WS2, 34)

/* What the driver must report for each of our events. */
static const struct {
  unsigned ours;
  ULONG drivers;
} translations[] = {
    {UV_READABLE, AFD_RECEIVE | AFD_ACCEPT | AFD_DISCONNECT | AFD_ABORT | AFD_CONNECT_FAIL},
    {UV_WRITABLE, AFD_SEND | AFD_ABORT | AFD_CONNECT_FAIL},
    {UV_DISCONNECT, AFD_DISCONNECT | AFD_ABORT},
    {UV_PRIORITIZED, AFD_URGENT},
};

int afd_open(struct loop *loop) {
  static WCHAR device[] = L"\\Device\\Afd\\xuv";
  if (loop->io.afd)
    return 0;
  UNICODE_STRING name = {sizeof device - sizeof(WCHAR), sizeof device, device};
  OBJECT_ATTRIBUTES attributes = {.Length = sizeof attributes, .ObjectName = &name};
  IO_STATUS_BLOCK status;
  HANDLE driver;
  int error =
      win_status_error(NtCreateFile(&driver, SYNCHRONIZE, &attributes, &status, NULL, 0,
                                    FILE_SHARE_READ | FILE_SHARE_WRITE, FILE_OPEN, 0, NULL, 0));
  if (error)
    return error;
  error = poller_attach(&loop->poller, driver);
  if (error)
    CloseHandle(driver);
  else
    loop->io.afd = driver;
  return error;
}

SOCKET afd_base_socket(SOCKET socket) {
  SOCKET base;
  DWORD size;
  return WSAIoctl(socket, BASE_HANDLE, NULL, 0, &base, sizeof base, &size, NULL, NULL) ? socket
                                                                                       : base;
}

void afd_submit(struct operation *operation, struct afd_poll *poll, SOCKET base, unsigned events) {
  *poll = (struct afd_poll){
      .timeout.QuadPart = INT64_MAX, .count = 1, .socket = (HANDLE)base, .events = AFD_LOCAL_CLOSE};
  for (size_t i = 0; i < COUNT_OF(translations); i++)
    if (events & translations[i].ours)
      poll->events |= translations[i].drivers;
  operation->overlapped.Internal = STATUS_PENDING;
  NTSTATUS status =
      NtDeviceIoControlFile(operation->loop->io.afd, NULL, NULL, &operation->overlapped,
                            (IO_STATUS_BLOCK *)&operation->overlapped, IOCTL_AFD_POLL, poll,
                            sizeof *poll, poll, sizeof *poll);
  if (status < 0)
    operation_finish(operation, win_status_error(status), 0);
}

static void on_polled(struct operation *operation);

static void submit(struct readiness *readiness) {
  readiness->submitted = readiness->wanted;
  operation_begin(handle_loop(readiness->owner), &readiness->operation, on_polled, ROUTE_PORT);
  afd_submit(&readiness->operation, &readiness->poll, readiness->base, readiness->wanted);
}

/* A poll cannot be changed. One that asks too little is cancelled, and renewed on completion. */
static void want(struct readiness *readiness, unsigned events) {
  readiness->wanted = events;
  if (!readiness->operation.pending && events)
    submit(readiness);
  else if (!events || events & ~readiness->submitted)
    operation_cancel(&readiness->operation, handle_loop(readiness->owner)->io.afd);
}

static unsigned events_found(const struct readiness *readiness) {
  if (readiness->operation.status == UV_ECANCELED || !(readiness->wanted & readiness->submitted))
    return 0;
  ULONG found = readiness->poll.count > 0 ? readiness->poll.events : 0;
  if (readiness->operation.status || found & AFD_LOCAL_CLOSE)
    return READINESS_ERROR;
  unsigned events = 0;
  for (size_t i = 0; i < COUNT_OF(translations); i++)
    if (found & translations[i].drivers)
      events |= translations[i].ours;
  return events & readiness->wanted;
}

static void on_polled(struct operation *operation) {
  struct readiness *readiness = CONTAINER_OF(operation, struct readiness, operation);
  uv_handle_t *owner = readiness->owner;
  unsigned events = events_found(readiness);
  if (handle_is_closing(owner))
    handle_release(owner);
  else if (events && owner->type == UV_UDP)
    udp_on_ready((uv_udp_t *)owner, events);
  else if (events)
    poll_on_ready((uv_poll_t *)owner, events);
  if (readiness->wanted && !operation->pending)
    submit(readiness);
}

static void init(struct readiness *readiness, void *owner) {
  *readiness = (struct readiness){.owner = owner, .socket = INVALID_SOCKET};
}

static int adopt(struct readiness *readiness, SOCKET socket) {
  int error = socket_set_nonblocking(socket);
  if (!error)
    error = afd_open(handle_loop(readiness->owner));
  if (error)
    return error;
  readiness->base = afd_base_socket(socket);
  readiness->socket = socket;
  return 0;
}

static void stop_polling(struct readiness *readiness) {
  want(readiness, 0);
  if (readiness->operation.pending)
    handle_hold(readiness->owner);
}

int readiness_fd(const struct readiness *readiness, uv_os_fd_t *fd) {
  if (readiness->socket == INVALID_SOCKET)
    return UV_EBADF;
  *fd = (HANDLE)readiness->socket;
  return 0;
}

void readiness_udp_init(uv_udp_t *udp) {
  init(&udp_of(udp)->readiness, udp);
}

int readiness_udp_open(uv_udp_t *udp, uv_os_sock_t socket, enum socket_origin origin) {
  (void)origin;
  return adopt(&udp_of(udp)->readiness, socket);
}

void readiness_udp_watch(uv_udp_t *udp, unsigned events) {
  struct readiness *readiness = &udp_of(udp)->readiness;
  if (events & ~readiness->wanted & UV_READABLE && !handle_has(udp, UDP_BOUND))
    (void)socket_ensure_bound(readiness->socket);
  if (events != readiness->wanted)
    want(readiness, events);
}

void readiness_udp_close(uv_udp_t *udp) {
  struct readiness *readiness = &udp_of(udp)->readiness;
  stop_polling(readiness);
  if (readiness->socket != INVALID_SOCKET)
    socket_close(readiness->socket);
  readiness->socket = INVALID_SOCKET;
}

int readiness_poll_open(uv_poll_t *poll, uv_os_sock_t socket) {
  init(&poll_handle_of(poll)->readiness, poll);
  return adopt(&poll_handle_of(poll)->readiness, socket);
}

int readiness_poll_watch(uv_poll_t *poll, unsigned events) {
  want(&poll_handle_of(poll)->readiness, events);
  return 0;
}

void readiness_poll_close(uv_poll_t *poll) {
  stop_polling(&poll_handle_of(poll)->readiness);
}
