/* Several datagrams in one system call. */
#include "net/net.h"

bool datagram_receives_batches(void) {
  return true;
}

int datagram_send(uv_os_sock_t socket, const struct datagram *datagrams, unsigned count) {
  if (count == 1)
    return datagram_send_one(socket, datagrams);
  struct mmsghdr messages[DATAGRAM_BATCH];
  for (unsigned i = 0; i < count; i++)
    messages[i] = (struct mmsghdr){datagram_to_send(&datagrams[i]), 0};
  ssize_t sent;
  do
    sent = sendmmsg(socket, messages, count, MSG_NOSIGNAL | MSG_DONTWAIT);
  while (interrupted(sent));
  return sent < 0 ? datagram_send_error() : (int)sent;
}

int datagram_receive(uv_os_sock_t socket, struct datagram *datagrams, unsigned count) {
  if (count == 1)
    return datagram_receive_one(socket, datagrams);
  struct mmsghdr messages[DATAGRAM_BATCH];
  for (unsigned i = 0; i < count; i++)
    messages[i] = (struct mmsghdr){datagram_to_fill(&datagrams[i]), 0};
  ssize_t received;
  SET_UNINTERRUPTED(received, recvmmsg(socket, messages, count, MSG_DONTWAIT, NULL));
  for (ssize_t i = 0; i < SMALLER(received, (ssize_t)count); i++)
    datagram_filled(&datagrams[i], &messages[i].msg_hdr, messages[i].msg_len);
  return (int)received;
}
