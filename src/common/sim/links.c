/* The network between hosts, and the faults that a test sets in it. */
#include "sim/socket.h"

#define LONGEST_DELAY (86400 * NS_PER_SECOND)

void routes_open(xuv_host_t *host) {
  const xuv_world_t *world = host->world;
  for (unsigned i = 0; i < world->host_count; i++) {
    route_between(host, world->hosts[i])->link = world->default_link;
    route_between(world->hosts[i], host)->link = world->default_link;
  }
}

xuv_host_t *host_at(xuv_host_t *from, const struct ip *ip) {
  const xuv_world_t *world = from->world;
  if (ip_is_loopback(ip) || ip_is_any(ip))
    return from;
  for (unsigned i = 0; i < world->host_count; i++)
    if (ip_equals(ip, &world->hosts[i]->ip4) || ip_equals(ip, &world->hosts[i]->ip6))
      return world->hosts[i];
  return NULL;
}

uint64_t link_time(const struct link *link, size_t size) {
  return link->bandwidth > 0 ? size * NS_PER_SECOND / link->bandwidth : 0;
}

uint64_t route_send(xuv_host_t *from, xuv_host_t *to, size_t size) {
  struct route *route = route_between(from, to);
  const struct link *link = &route->link;
  uint64_t start = LARGER(route->free_at, host_now(from));
  uint64_t delay = link->latency;
  if (link->jitter > 0)
    delay += xuv_world_random(from->world, link->jitter + 1);
  route->free_at = saturating_add(start, link_time(link, size));
  route->last_arrival = LARGER(route->last_arrival, saturating_add(route->free_at, delay));
  return route->last_arrival;
}

bool route_drops(xuv_host_t *from, xuv_host_t *to) {
  const struct route *route = route_between(from, to);
  return route->is_cut || to->state != HOST_UP || world_chance(from->world, route->link.loss);
}

/* Some of a world's routes: one direction of those between `a` and `b`, or both. */
struct choice {
  xuv_host_t *a, *b;
  bool both_ways;
};

static bool leads_from_a_to_b(const struct choice *choice, const xuv_host_t *from,
                              const xuv_host_t *to) {
  if (from == to)
    return choice->a == from && choice->b == to;
  return (!choice->a || choice->a == from) && (!choice->b || choice->b == to);
}

typedef void (*route_change)(xuv_host_t *from, xuv_host_t *to, const struct link *link);

static int change_routes(xuv_world_t *world, struct choice choice, const char *kind,
                         route_change change, const struct link *link) {
  if (!world || (choice.a && choice.a->world != world) || (choice.b && choice.b->world != world))
    return UV_EINVAL;
  for (unsigned i = 0; i < world->host_count * world->host_count; i++) {
    xuv_host_t *one = world->hosts[i / world->host_count];
    xuv_host_t *other = world->hosts[i % world->host_count];
    if (leads_from_a_to_b(&choice, one, other) ||
        (choice.both_ways && leads_from_a_to_b(&choice, other, one))) {
      journal_note(one, kind, &(struct endpoint){other->ip4, 0}, NULL, 0);
      change(one, other, link);
    }
  }
  connections_look_again(world);
  return 0;
}

static void set_link(xuv_host_t *from, xuv_host_t *to, const struct link *link) {
  route_between(from, to)->link = *link;
}

static void cut(xuv_host_t *from, xuv_host_t *to, const struct link *unused) {
  (void)unused;
  route_between(from, to)->is_cut = true;
}

static void mend(xuv_host_t *from, xuv_host_t *to, const struct link *unused) {
  (void)unused;
  route_between(from, to)->is_cut = false;
}

static void reset(xuv_host_t *from, xuv_host_t *to, const struct link *unused) {
  (void)unused;
  connections_reset(from, to);
}

/* Scaling by a power of two is exact, so every platform gets the same number. */
static bool take_chance(double chance, uint64_t *parts) {
  bool is_valid = chance >= 0 && chance <= 1;
  *parts = is_valid ? (uint64_t)(chance * (double)CERTAIN) : 0;
  return is_valid;
}

int xuv_world_set_link(xuv_world_t *world, xuv_host_t *from, xuv_host_t *to,
                       const xuv_link_t *given) {
  if (!given || given->latency > LONGEST_DELAY || given->jitter > LONGEST_DELAY)
    return UV_EINVAL;
  for (size_t i = 0; i < COUNT_OF(given->reserved); i++)
    if (given->reserved[i])
      return UV_EINVAL;
  struct link link = {
      .latency = given->latency, .jitter = given->jitter, .bandwidth = given->bandwidth};
  if (!take_chance(given->loss, &link.loss) || !take_chance(given->splitting, &link.splitting) ||
      !take_chance(given->duplication, &link.duplication) ||
      !take_chance(given->reordering, &link.reordering))
    return UV_EINVAL;
  int error = change_routes(world, (struct choice){from, to, false}, "link", set_link, &link);
  if (!error && !from && !to)
    world->default_link = link;
  return error;
}

int xuv_world_partition(xuv_world_t *world, xuv_host_t *a, xuv_host_t *b) {
  return change_routes(world, (struct choice){a, b, true}, "partition", cut, NULL);
}

int xuv_world_heal(xuv_world_t *world, xuv_host_t *a, xuv_host_t *b) {
  return change_routes(world, (struct choice){a, b, true}, "heal", mend, NULL);
}

int xuv_world_reset(xuv_world_t *world, xuv_host_t *a, xuv_host_t *b) {
  return change_routes(world, (struct choice){a, b, true}, "reset", reset, NULL);
}
