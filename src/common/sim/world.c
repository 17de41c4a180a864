/* A world's life, its random numbers and its queue of events. */
#include "sim/world.h"

#define TURN_ORDER (UINT64_C(1) << 63)

int xuv_world_create(xuv_world_t **result, uint64_t seed) {
  if (!result)
    return UV_EINVAL;
  *result = NULL;
  int error = hosts_set_up();
  if (error)
    return error;
  xuv_world_t *world = *result = memory_allocate_zeroed(1, sizeof *world);
  if (!world)
    return UV_ENOMEM;
  world->random = scramble(seed);
  world->default_link = (struct link){.latency = 100000, .jitter = 400000};
  list_init(&world->datagrams);
  return 0;
}

int xuv_world_destroy(xuv_world_t *world) {
  if (!world)
    return 0;
  if (world->entered > 0)
    return UV_EBUSY;
  (void)xuv_world_record(world, NULL);
  world->is_ending = true;
  for (unsigned i = 0; i < world->host_count; i++) /* their last callbacks may add more */
    if (world->hosts[i]->state == HOST_UP)
      (void)host_end(world->hosts[i], false);
  for (unsigned i = 0; i < world->host_count; i++) {
    assert(list_is_empty(&world->hosts[i]->sockets));
    table_free(&world->hosts[i]->ports);
    memory_free(world->hosts[i]);
  }
  blocks_free(&world->datagrams);
  heap_free(&world->events);
  memory_free(world);
  return 0;
}

uint64_t xuv_world_now(const xuv_world_t *world) {
  return world->now;
}

uint64_t xuv_world_random(xuv_world_t *world, uint64_t bound) {
  uint64_t bits = splitmix_next(&world->random);
  return bound > 0 ? bits % bound : bits;
}

bool event_open(xuv_world_t *world, struct event *event, void (*fire)(struct event *event)) {
  event->fire = fire;
  return heap_insert(&world->events, (struct heap_entry){NEVER, 0, &event->index});
}

void event_close(xuv_world_t *world, struct event *event) {
  heap_remove(&world->events, event->index);
}

static void place(xuv_world_t *world, struct event *event, uint64_t time, uint64_t order) {
  heap_replace(&world->events, event->index,
               (struct heap_entry){LARGER(time, world->now), order, &event->index});
}

void event_set(xuv_world_t *world, struct event *event, uint64_t time) {
  if (LARGER(time, world->now) != event_time(world, event))
    place(world, event, time, ++world->events_set);
}

void event_set_turn(xuv_world_t *world, struct event *event, uint64_t time) {
  if (LARGER(time, world->now) != event_time(world, event))
    place(world, event, time, TURN_ORDER | xuv_world_random(world, 0));
}

void world_reschedule(xuv_world_t *world) {
  for (unsigned i = 0; i < world->host_count; i++)
    host_schedule(world->hosts[i]);
}

static uint64_t next_time(const xuv_world_t *world) {
  return world->events.count > 0 ? world->events.entries->key : NEVER;
}

bool world_step(xuv_world_t *world, uint64_t limit) {
  bool has_mail = atomic_load_relaxed(&world->has_mail) && atomic_exchange(&world->has_mail, false);
  if (has_mail || next_time(world) == NEVER)
    world_reschedule(world);
  uint64_t time = next_time(world);
  if (time == NEVER || time > limit)
    return false;
  struct event *event = CONTAINER_OF(world->events.entries->index, struct event, index);
  assert(time >= world->now);
  world->now = time;
  place(world, event, NEVER, 0);
  event->fire(event);
  return true;
}

int xuv_world_run(xuv_world_t *world, uint64_t duration) {
  if (!world || world->entered > 0)
    return world ? UV_EBUSY : UV_EINVAL;
  uint64_t end = saturating_add(world->now, duration);
  world->is_stopped = false;
  world_reschedule(world);
  while (world_step(world, end))
    if (world->is_stopped)
      return XUV_WORLD_STOPPED;
  if (end != NEVER)
    world->now = LARGER(world->now, end);
  if (next_time(world) != NEVER)
    return XUV_WORLD_TIME_UP;
  for (unsigned i = 0; i < world->host_count; i++)
    if (uv_loop_alive(&world->hosts[i]->loop))
      return XUV_WORLD_STUCK;
  return XUV_WORLD_ENDED;
}
