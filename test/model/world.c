/* Programs on a simulated host, where a loop can really wait and the seed still decides all. */
#include <xuv.h>

#include "model.h"

static xuv_world_t *world;
static xuv_host_t *peer;

static uv_loop_t *open_world(void) {
  xuv_host_t *host;
  xuv_host_options_t options = {.name = "program", .address = WORLD_ADDRESS};
  xuv_link_t link = {.latency = pick(2 * NS_PER_MS)};
  link.jitter = pick(4 * NS_PER_MS);
  REQUIRE(xuv_world_create(&world, pick(UINT32_MAX)) == 0);
  REQUIRE(xuv_world_set_link(world, NULL, NULL, &link) == 0);
  REQUIRE(xuv_host_create(world, &host, &options) == 0);
  REQUIRE(xuv_host_create(world, &peer, &(xuv_host_options_t){.name = "peer"}) == 0);
  return xuv_host_loop(host);
}

static void close_world(void) {
  REQUIRE(xuv_world_run(world, XUV_FOREVER) == XUV_WORLD_ENDED && !listeners_have_callers());
  REQUIRE(xuv_world_destroy(world) == 0);
}

uv_loop_t *world_peer(void) {
  return xuv_host_loop(peer);
}

const struct world simulated_world = {open_world, close_world, xuv_now_ns};
