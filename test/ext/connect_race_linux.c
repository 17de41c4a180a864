/* The race of RFC 8305, on a manual clock and with a resolver of the test's own. A listener whose
 * backlog is full stands for an address that never answers. */
#include <unistd.h>
#include <xuv.h>

#include "network.h"
#include "systems.h"

enum {
  MOST = 2
};

static struct answer {
  struct addrinfo entries[MOST];
  union address addresses[MOST];
  int count;
  bool gated; /* the look-up waits for `gate` */
} ipv4, ipv6;
static uv_sem_t gate;
static uv_tcp_t client;
static uv_connect_t request;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int getaddrinfo(const char *node, const char *service, const struct addrinfo *hints,
                struct addrinfo **result) {
  (void)node;
  (void)service;
  struct answer *answer = hints->ai_family == AF_INET6 ? &ipv6 : &ipv4;
  if (answer->gated)
    uv_sem_wait(&gate);
  *result = answer->count > 0 ? answer->entries : NULL;
  return answer->count > 0 ? 0 : EAI_NONAME;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void freeaddrinfo(struct addrinfo *entries) {
  (void)entries;
}

enum manner {
  ANSWERS,
  REFUSES,
  STALLS
};

/* Adds an address to what the name resolves to, and gives its port. */
static int add_address(struct answer *answer, enum manner manner) {
  SKIP_IF(!has_ipv6(), "no IPv6 on loopback");
  SKIP_IF(manner == STALLS && on_bsd(), "a full backlog resets a client here");
  const struct sockaddr *any = answer == &ipv6 ? loopback6(0) : loopback(0);
  union address *address = &answer->addresses[answer->count];
  socklen_t size = answer == &ipv6 ? sizeof address->ip6 : sizeof address->ip4;
  int listener = socket(any->sa_family, SOCK_STREAM, 0);
  EXPECT_OK(bind(listener, any, size));
  EXPECT_OK(getsockname(listener, &address->any, &size));
  if (manner != REFUSES)
    EXPECT_OK(listen(listener, manner == STALLS ? 0 : 8));
  if (manner == STALLS)
    EXPECT_OK(connect(socket(any->sa_family, SOCK_STREAM, 0), &address->any, size));
  answer->entries[answer->count] = (struct addrinfo){.ai_addr = &address->any, .ai_addrlen = size};
  if (answer->count > 0)
    answer->entries[answer->count - 1].ai_next = &answer->entries[answer->count];
  answer->count++;
  return port_of(address);
}

static void start(uv_loop_t *loop) {
  EXPECT_OK(uv_sem_init(&gate, 0));
  EXPECT_OK(xuv_set_clock(loop, XUV_CLOCK_MANUAL));
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(xuv_tcp_connect_name(&request, &client, "name", "1", note_connect));
}

/* Runs until so many look-ups have been answered. */
static void await_answers(uv_loop_t *loop, uint64_t count) {
  uv_metrics_t metrics;
  RUN_UNTIL(loop, uv_metrics_info(loop, &metrics) == 0 && metrics.events >= count);
}

static void pass_quietly(uv_loop_t *loop, uint64_t ms) {
  EXPECT_OK(xuv_clock_advance(loop, (ms - 1) * 1000000));
  settle(loop);
  EXPECT_NOTES("");
  EXPECT_OK(xuv_clock_advance(loop, 1000000));
}

static void expect_winner(uv_loop_t *loop, int port) {
  union address peer;
  int size = sizeof peer;
  AWAIT_NOTES(loop, "connect:ok");
  EXPECT_OK(uv_tcp_getpeername(&client, &peer.any, &size));
  EXPECT_EQ(port_of(&peer), port);
  uv_sem_post(&gate);
  close_all(loop);
}

TEST(ipv6_wins_if_it_resolves_within_the_delay) {
  add_address(&ipv4, ANSWERS);
  int port = add_address(&ipv6, ANSWERS);
  ipv6.gated = true;
  start(loop);
  await_answers(loop, 1);
  uv_sem_post(&gate);
  expect_winner(loop, port);
}

TEST(ipv4_waits_50_ms_for_a_slow_ipv6_lookup) {
  int port = add_address(&ipv4, ANSWERS);
  ipv6.gated = true;
  start(loop);
  await_answers(loop, 1);
  pass_quietly(loop, 50);
  expect_winner(loop, port);
}

TEST(ipv6_does_not_wait_for_the_ipv4_lookup) {
  int port = add_address(&ipv6, ANSWERS);
  ipv4.gated = true;
  start(loop);
  expect_winner(loop, port);
}

TEST(the_families_take_turns_250_ms_apart) {
  add_address(&ipv6, STALLS);
  add_address(&ipv4, STALLS);
  int port = add_address(&ipv6, ANSWERS);
  add_address(&ipv4, ANSWERS);
  start(loop);
  await_answers(loop, 2);
  pass_quietly(loop, 250);
  settle(loop);
  pass_quietly(loop, 250);
  expect_winner(loop, port);
}

TEST(a_refusal_starts_the_next_attempt_at_once) {
  add_address(&ipv6, REFUSES);
  add_address(&ipv4, REFUSES);
  int port = add_address(&ipv4, ANSWERS);
  start(loop);
  expect_winner(loop, port);
}

TEST(a_name_with_no_address_gives_the_resolvers_error) {
  start(loop);
  AWAIT_NOTES(loop, "connect:EAI_NONAME");
  close_all(loop);
}

TEST(a_deadline_ends_the_whole_race) {
  add_address(&ipv6, STALLS);
  add_address(&ipv4, STALLS);
  start(loop);
  EXPECT_OK(xuv_connect_set_timeout(&request, 1000));
  await_answers(loop, 2);
  pass_quietly(loop, 1000);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("connect:ETIMEDOUT");
  close_all(loop);
}

TEST(a_deadline_ends_a_plain_connect_and_closes_its_socket) {
  uv_os_fd_t fd;
  add_address(&ipv4, STALLS);
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(uv_tcp_connect(&request, &client, &ipv4.addresses[0].any, note_connect));
  EXPECT_OK(xuv_connect_set_timeout(&request, 5));
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("connect:ETIMEDOUT");
  EXPECT_ERROR(uv_fileno(HANDLE_OF(&client), &fd), UV_EBADF);
  close_all(loop);
}
