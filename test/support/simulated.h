/* A world of two hosts, for the tests of the simulation. */
#ifndef TEST_SIMULATED_H
#define TEST_SIMULATED_H

#include <xuv.h>

#include "network.h"

#define MS UINT64_C(1000000)
#define SECOND (1000 * MS)

static xuv_world_t *world;
static xuv_host_t *alice, *bob; /* 10.0.0.1 and fd00::1; 10.0.0.2 and fd00::2 */

#define ALICE xuv_host_loop(alice)
#define BOB xuv_host_loop(bob)

static inline xuv_host_t *add_host(const char *name, const char *address6) {
  xuv_host_t *host;
  EXPECT_OK(
      xuv_host_create(world, &host, &(xuv_host_options_t){.name = name, .address6 = address6}));
  return host;
}

static inline void open_world(uint64_t seed) {
  EXPECT_OK(xuv_world_create(&world, seed));
  alice = add_host("alice", "fd00::1");
  bob = add_host("bob", "fd00::2");
}

/** A test in such a world. Its handles must be static, since the end of the world closes them. */
#define WORLD_TEST(name)                                                                           \
  static void in_world_##name(void);                                                               \
  TEST_BARE(name) {                                                                                \
    open_world(1);                                                                                 \
    in_world_##name();                                                                             \
    EXPECT_OK(xuv_world_destroy(world));                                                           \
  }                                                                                                \
  static void in_world_##name(void)

/** Sets every link, from the members of an xuv_link_t. */
#define SET_LINKS(...) EXPECT_OK(xuv_world_set_link(world, NULL, NULL, &(xuv_link_t){__VA_ARGS__}))

/** Runs the world until nothing more can happen. */
static inline int run_out(void) {
  return xuv_world_run(world, XUV_FOREVER);
}

/** Valid until the next call. */
static inline const struct sockaddr *at(const char *ip, int port) {
  static union address address;
  EXPECT_OK(strchr(ip, ':') ? uv_ip6_addr(ip, port, &address.ip6)
                            : uv_ip4_addr(ip, port, &address.ip4));
  return &address.any;
}

static inline void listen_at(uv_loop_t *loop, uv_tcp_t *server, const char *ip,
                             uv_connection_cb cb) {
  EXPECT_OK(uv_tcp_init(loop, server));
  EXPECT_OK(uv_tcp_bind(server, at(ip, 80), 0));
  EXPECT_OK(uv_listen(STREAM_OF(server), 16, cb));
}

/** Connects alice's `client` to bob's `accepted`, at port 80. */
static inline void connect_hosts(uv_tcp_t *client, uv_tcp_t *accepted) {
  static uv_tcp_t server;
  static uv_connect_t request;
  listen_at(BOB, &server, "0.0.0.0", NULL);
  EXPECT_OK(uv_tcp_init(ALICE, client));
  EXPECT_OK(uv_tcp_init(BOB, accepted));
  EXPECT_OK(uv_tcp_connect(&request, client, at("10.0.0.2", 80), NULL));
  run_out();
  EXPECT_OK(uv_accept(STREAM_OF(&server), STREAM_OF(accepted)));
  CLOSE(&server, NULL);
  run_out();
}

#endif
