/* The network between hosts, and the faults that a test sets in it. */
#include "sim/socket.h"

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

enum route_change {
  ROUTE_SET_LINK, /* in one direction; the others are in both */
  ROUTE_PARTITION,
  ROUTE_HEAL,
  ROUTE_RESET,
};

static void change_route(xuv_host_t *from, xuv_host_t *to, enum route_change change,
                         const struct link *link) {
  static const char *const names[] = {"link", "partition", "heal", "reset"};
  journal_note(from, names[change], &(struct endpoint){to->ip4, 0}, NULL, 0);
  switch (change) {
  case ROUTE_SET_LINK: route_between(from, to)->link = *link; break;
  case ROUTE_PARTITION: route_between(from, to)->is_cut = true; break;
  case ROUTE_HEAL: route_between(from, to)->is_cut = false; break;
  case ROUTE_RESET: connections_reset(from, to); break;
  }
}

/* Whether `a` and `b` name this route. NULL stands for every other host. */
static bool is_chosen(const xuv_host_t *from, const xuv_host_t *to, const xuv_host_t *a,
                      const xuv_host_t *b) {
  if (from == to)
    return a == from && b == to;
  return (!a || a == from) && (!b || b == to);
}

static int change_routes(xuv_world_t *world, const xuv_host_t *a, const xuv_host_t *b,
                         enum route_change change, const struct link *link) {
  if (!world || (a && a->world != world) || (b && b->world != world))
    return UV_EINVAL;
  for (unsigned i = 0; i < world->host_count; i++) {
    for (unsigned j = 0; j < world->host_count; j++) {
      xuv_host_t *from = world->hosts[i], *to = world->hosts[j];
      if (is_chosen(from, to, a, b) || (change != ROUTE_SET_LINK && is_chosen(from, to, b, a)))
        change_route(from, to, change, link);
    }
  }
  connections_reschedule(world);
  return 0;
}

/* Scaling by a power of two is exact, so every platform gets the same number. */
static bool take_chance(double chance, uint64_t *parts) {
  bool is_valid = chance >= 0 && chance <= 1;
  *parts = is_valid ? (uint64_t)(chance * (double)CERTAIN) : 0;
  return is_valid;
}

int xuv_world_set_link(xuv_world_t *world, xuv_host_t *from, xuv_host_t *to,
                       const xuv_link_t *given) {
  if (!given || given->latency > NS_PER_DAY || given->jitter > NS_PER_DAY)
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
  int error = change_routes(world, from, to, ROUTE_SET_LINK, &link);
  if (!error && !from && !to)
    world->default_link = link;
  return error;
}

int xuv_world_partition(xuv_world_t *world, xuv_host_t *a, xuv_host_t *b) {
  return change_routes(world, a, b, ROUTE_PARTITION, NULL);
}

int xuv_world_heal(xuv_world_t *world, xuv_host_t *a, xuv_host_t *b) {
  return change_routes(world, a, b, ROUTE_HEAL, NULL);
}

int xuv_world_reset(xuv_world_t *world, xuv_host_t *a, xuv_host_t *b) {
  return change_routes(world, a, b, ROUTE_RESET, NULL);
}
