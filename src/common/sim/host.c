/* Hosts: their turns, their start, and their end. */
#include "base/setup.h"
#include "base/text.h"
#include "sim/socket.h"

enum {
  ITERATION_NS = 1000,
  /* Only a program that opens a handle whenever one closes needs more to end. */
  LAST_ITERATIONS = 4096,
};

static uv_key_t current_key;

/* Turns */

xuv_host_t *host_enter(xuv_host_t *host) {
  xuv_host_t *outer = uv_key_get(&current_key);
  uv_key_set(&current_key, host);
  host->entered++;
  host->world->entered++;
  event_set_turn(host->world, &host->turn, NEVER);
  return outer;
}

static void close_crashed(xuv_host_t *host);

void host_leave(xuv_host_t *host, xuv_host_t *outer) {
  if (host->entered == 1 && host->state == HOST_CRASHED)
    close_crashed(host);
  host->entered--;
  host->world->entered--;
  uv_key_set(&current_key, outer);
  host_schedule(host);
}

static uint64_t earliest_poll(const xuv_host_t *host) {
  return LARGER(host->next_poll, host_now(host));
}

void host_schedule(xuv_host_t *host) {
  struct loop *loop = loop_of(&host->loop);
  if (host->entered > 0)
    return;
  uint64_t time = loop ? loop_next_turn(loop) : NEVER;
  if ((!host->is_waiting || !list_is_empty(&host->ready)) && uv_loop_alive(&host->loop))
    time = 0;
  event_set_turn(host->world, &host->turn, LARGER(time, earliest_poll(host)));
}

void host_wake(xuv_host_t *host) {
  if (event_time(host->world, &host->turn) > earliest_poll(host))
    host_schedule(host);
}

static void take_turn(struct event *event) {
  xuv_host_t *host = CONTAINER_OF(event, xuv_host_t, turn);
  if (!uv_loop_alive(&host->loop))
    return;
  xuv_host_t *outer = host_enter(host);
  host->is_taking_turn = true;
  host->is_waiting = loop_take_turn(loop_of(&host->loop), host->is_waiting);
  host->is_taking_turn = false;
  host->next_poll = saturating_add(host_now(host), ITERATION_NS);
  if (host->state == HOST_UP && host->loop.stop_flag)
    host->world->is_stopped = true;
  host->loop.stop_flag = 0;
  host_leave(host, outer);
}

/* What a loop asks of its host */

static struct loop *current_loop(void) {
  const xuv_host_t *host = uv_key_get(&current_key);
  return host ? loop_of(&host->loop) : NULL;
}

static int run_directly(struct loop *loop, uv_run_mode mode) {
  xuv_host_t *host = host_of(loop);
  xuv_host_t *outer = host_enter(host);
  bool was_taking_turn = host->is_taking_turn;
  host->is_taking_turn = host->is_waiting = false;
  world_reschedule(host->world);
  int alive = loop_run(loop, mode);
  host->is_taking_turn = was_taking_turn;
  host_leave(host, outer);
  return loop_of(&host->loop) ? alive : 0;
}

/* In a turn the world has done the waiting. A wait that nothing can end stops the loop. */
static void wait_in_world(struct loop *loop, uint64_t deadline) {
  xuv_host_t *host = host_of(loop);
  xuv_world_t *world = host->world;
  if (host->is_taking_turn)
    return;
  uint64_t end = NEVER;
  while (host->state == HOST_UP) {
    bool is_ready = !list_is_empty(&host->ready) || mailbox_has_mail(&loop->mailbox);
    end = LARGER(is_ready ? 0 : deadline, earliest_poll(host));
    if (!world_step(world, end))
      break;
  }
  if (end == NEVER || host->state != HOST_UP)
    loop->public->stop_flag = 1;
  else
    world->now = LARGER(world->now, end);
  host->next_poll = saturating_add(host_now(host), ITERATION_NS);
}

static void note_mail(struct loop *loop) {
  atomic_store(&host_of(loop)->world->has_mail, true);
}

static uint64_t read_clock(const struct loop *loop) {
  return host_now(host_of(loop));
}

static void sleep_for(struct loop *loop, uint64_t ns) {
  host_of(loop)->awake_at = saturating_add(read_clock(loop), ns);
}

static void fill_random(struct loop *loop, void *buffer, size_t size) {
  uint64_t bits = 0;
  for (size_t i = 0; i < size; i++, bits >>= 8) {
    if (i % 8 == 0)
      bits = xuv_world_random(host_of(loop)->world, 0);
    ((uint8_t *)buffer)[i] = (uint8_t)bits;
  }
  journal_note(host_of(loop), "random", NULL, buffer, size);
}

static int copy_name(struct loop *loop, char *buffer, size_t *size) {
  return text_copy_out(host_of(loop)->name, strlen(host_of(loop)->name), buffer, size);
}

static const struct simulator simulator = {
    .current = current_loop,
    .run = run_directly,
    .wait = wait_in_world,
    .deliver = sockets_deliver,
    .wake = note_mail,
    .note_call = journal_note_call,
    .now = read_clock,
    .sleep = sleep_for,
    .fill_random = fill_random,
    .add_job = jobs_add,
    .withdraw_job = jobs_withdraw,
    .perform = disk_perform,
    .prepare_replace = disk_prepare_replace,
    .find_addresses = names_find_addresses,
    .find_names = names_find_names,
    .host_name = copy_name,
    .list_addresses = names_list_addresses,
};

static int install(void) {
  int error = uv_key_create(&current_key);
  if (!error)
    simulator_install(&simulator);
  return error;
}

int hosts_set_up(void) {
  static const setup_step steps[] = {sockets_set_up, install};
  static struct setup setup;
  return setup_run(&setup, steps, COUNT_OF(steps));
}

/* Ending */

/* The host outlasts its loop. */
static void on_loop_close(struct loop *loop, struct loop_part *part) {
  (void)loop, (void)part;
}

static void close_crashed(xuv_host_t *host) {
  struct loop *loop;
  jobs_abandon(host);
  for (int i = 0; i < LAST_ITERATIONS && (loop = loop_of(&host->loop)); i++) {
    if (uv_loop_close(&host->loop) == 0)
      break;
    loop_close_handles(loop, host->options.close_cb);
    host->loop.stop_flag = 0;
    (void)loop_run(loop, UV_RUN_NOWAIT);
  }
  if (loop_of(&host->loop))
    loop_destroy(loop_of(&host->loop));
  if (host->options.end_cb)
    host->options.end_cb(host, host->options.data);
  disk_close(host);
  host->state = HOST_DOWN;
}

int host_end(xuv_host_t *host, bool tears) {
  xuv_host_t *outer = host_enter(host);
  host->state = HOST_CRASHED;
  sockets_lose_power(host);
  int error = tears ? disk_lose_power(host) : 0;
  host_leave(host, outer);
  return error;
}

int xuv_host_crash(xuv_host_t *host) {
  if (!host || host->state != HOST_UP)
    return host ? UV_EALREADY : UV_EINVAL;
  journal_note(host, "crash", NULL, NULL, 0);
  return host_end(host, true);
}

/* Starting */

static int open_loop(xuv_host_t *host) {
  int error = loop_open(&host->loop);
  if (error)
    return error;
  struct loop *loop = loop_of(&host->loop);
  loop->parts[PART_HOST] = &host->part;
  loop->simulator = &simulator;
  loop->provider = sockets_provider();
  loop->clock = XUV_CLOCK_MANUAL;
  host->state = HOST_UP;
  host->is_waiting = false;
  host->awake_at = host->next_poll = 0;
  clock_update(loop);
  return 0;
}

static void start(xuv_host_t *host) {
  journal_note(host, "start", NULL, NULL, 0);
  xuv_host_t *outer = host_enter(host);
  if (host->options.start_cb)
    host->options.start_cb(host, host->options.data);
  host_leave(host, outer);
}

int xuv_host_restart(xuv_host_t *host) {
  if (!host)
    return UV_EINVAL;
  if (host->entered > 0 || loop_of(&host->loop) || host->world->is_ending)
    return UV_EBUSY;
  int error = open_loop(host);
  if (!error)
    start(host);
  return error;
}

uv_loop_t *xuv_host_loop(xuv_host_t *host) {
  return host && loop_of(&host->loop) ? &host->loop : NULL;
}

static int take_name(xuv_host_t *host, const char *name) {
  static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
  size_t length = name ? strlen(name) : 0;
  if (length == 0 || length > LONGEST_NAME || strspn(name, allowed) < length ||
      name[length - 1] == '.')
    return UV_EINVAL;
  memcpy(host->name, name, length);
  return host_named(host->world, name) ? UV_EEXIST : 0;
}

static int take_address(xuv_host_t *host, const char *text, int family, struct ip *ip) {
  if (!ip_parse(text, family, ip) || ip_family(ip) != family || ip_is_any(ip) ||
      ip_is_loopback(ip) || ip_is_group(ip))
    return UV_EINVAL;
  return host_at(host, ip) ? UV_EADDRINUSE : 0;
}

static int take_options(xuv_host_t *host, const xuv_host_options_t *options) {
  for (size_t i = 0; i < COUNT_OF(options->reserved); i++)
    if (options->reserved[i])
      return UV_EINVAL;
  host->options = *options;
  host->options.job_time = options->job_time ? options->job_time : NS_PER_MS;
  int error = options->job_time > NS_PER_DAY ? UV_EINVAL : take_name(host, options->name);
  if (!error && options->address6)
    error = take_address(host, options->address6, AF_INET6, &host->ip6);
  if (error)
    return error;
  if (options->address)
    return take_address(host, options->address, AF_INET, &host->ip4);
  for (unsigned number = 0;; number++) {
    host->ip4 = ip4_make(10, 0, (uint8_t)(number / 254), (uint8_t)(number % 254 + 1));
    if (!host_at(host, &host->ip4))
      return 0;
  }
}

static int join(xuv_host_t *host) {
  xuv_world_t *world = host->world;
  if (!event_open(world, &host->turn, take_turn))
    return UV_ENOMEM;
  int error = open_loop(host);
  if (error) {
    event_close(world, &host->turn);
    return error;
  }
  struct list *lists[] = {&host->sockets, &host->ready, &host->jobs, &host->files,
                          &host->descriptors};
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    list_init(lists[i]);
  table_init(&host->ports);
  host->part.close = on_loop_close;
  host->index = world->host_count;
  routes_open(host);
  world->hosts[world->host_count++] = host;
  journal_note_host(host);
  return 0;
}

int xuv_host_create(xuv_world_t *world, xuv_host_t **result, const xuv_host_options_t *options) {
  if (!world || !options)
    return UV_EINVAL;
  if (world->host_count == XUV_WORLD_MAX_HOSTS)
    return UV_ENOSPC;
  xuv_host_t *host = memory_allocate_zeroed(1, sizeof *host);
  if (!host)
    return UV_ENOMEM;
  host->world = world;
  int error = take_options(host, options);
  if (!error)
    error = join(host);
  if (error) {
    memory_free(host);
    return error;
  }
  if (result)
    *result = host;
  start(host);
  return 0;
}
