/* Reports on a world: the digest, the timeline, and what its hosts wait for. */
#include "observe/trace_format.h"
#include "sim/world.h"

struct timeline {
  FILE *stream;
  struct name_cache names;
  char line[TRACE_EVENT_ROOM];
};

/* The digest */

static void digest_word(xuv_world_t *world, uint64_t word) {
  uint64_t mixed = (world->digest ^ word) * UINT64_C(0x9e3779b97f4a7c15);
  world->digest = (mixed ^ mixed >> 32) + 1;
}

/* The same on either byte order. Compilers make it one load. */
static uint64_t word_at(const uint8_t *b) {
  return (uint64_t)b[0] | (uint64_t)b[1] << 8 | (uint64_t)b[2] << 16 | (uint64_t)b[3] << 24 |
         (uint64_t)b[4] << 32 | (uint64_t)b[5] << 40 | (uint64_t)b[6] << 48 | (uint64_t)b[7] << 56;
}

static void digest_bytes(xuv_world_t *world, const void *start, size_t size) {
  const uint8_t *bytes = start;
  for (; size >= 8; size -= 8, bytes += 8)
    digest_word(world, word_at(bytes));
  uint64_t rest = 0;
  while (size > 0)
    rest = rest << 8 | bytes[--size];
  digest_word(world, rest);
}

static void digest_event(const xuv_host_t *host, const char *kind) {
  digest_word(host->world, host_now(host) * XUV_WORLD_MAX_HOSTS + host->index);
  digest_bytes(host->world, kind, strlen(kind));
}

uint64_t xuv_world_digest(const xuv_world_t *world) {
  return scramble(world->digest);
}

/* The timeline. Each host has a track. */

static void write_line(struct timeline *timeline, const char *end) {
  (void)fputs(",\n", timeline->stream);
  (void)fwrite(timeline->line, 1, (size_t)(end - timeline->line), timeline->stream);
}

static void write_event(const xuv_host_t *host, struct trace_event event) {
  struct timeline *timeline = host->world->timeline;
  event.began = event.ended = host_now(host);
  write_line(timeline, trace_format_event(timeline->line, 1, host->index + 1, &event));
}

void journal_note_host(xuv_host_t *host) {
  struct timeline *timeline = host->world->timeline;
  if (timeline)
    write_line(timeline, trace_format_name(timeline->line, 1, host->index + 1, host->name));
}

void journal_note_call(struct loop *loop, const char *kind, any_function function) {
  const xuv_host_t *host = host_of(loop);
  struct timeline *timeline = host->world->timeline;
  digest_event(host, kind);
  if (timeline)
    write_event(host,
                (struct trace_event){.category = "callback",
                                     .name = kind,
                                     .function = name_cache_find(&timeline->names, function)});
}

static NOINLINE void write_note(const xuv_host_t *host, const char *kind,
                                const struct endpoint *peer, size_t size) {
  struct description about = {0};
  char text[IP_TEXT_SIZE];
  if (peer) {
    ip_format(&peer->ip, text);
    description_add(&about, peer->port ? "%s port %d" : "%s", text, peer->port);
  }
  if (size > 0)
    description_add(&about, "%lu bytes", (unsigned long)size);
  write_event(host, (struct trace_event){
                        .category = "world", .name = kind, .function = "", .detail = about.detail});
}

void journal_note(xuv_host_t *host, const char *kind, const struct endpoint *peer,
                  const void *bytes, size_t size) {
  digest_event(host, kind);
  digest_word(host->world, (uint64_t)size << 16 | (peer ? peer->port : 0));
  if (peer)
    digest_bytes(host->world, &peer->ip, sizeof peer->ip);
  if (bytes)
    digest_bytes(host->world, bytes, size);
  if (host->world->timeline)
    write_note(host, kind, peer, size);
}

int xuv_world_record(xuv_world_t *world, FILE *stream) {
  if (!world || (stream && world->timeline))
    return world ? UV_EBUSY : UV_EINVAL;
  if (!stream) {
    if (world->timeline)
      (void)fputs("\n]\n", world->timeline->stream);
    memory_free(world->timeline);
    world->timeline = NULL;
    return 0;
  }
  struct timeline *timeline = world->timeline = memory_allocate_zeroed(1, sizeof *timeline);
  if (!timeline)
    return UV_ENOMEM;
  timeline->stream = stream;
  *trace_format_name(timeline->line, 1, 0, "world") = '\0';
  (void)fprintf(stream, "[\n%s", timeline->line);
  for (unsigned i = 0; i < world->host_count; i++)
    journal_note_host(world->hosts[i]);
  return 0;
}

void xuv_world_print_waiting(xuv_world_t *world, FILE *stream) {
  stream = stream ? stream : stderr;
  for (unsigned i = 0; world && i < world->host_count; i++) {
    xuv_host_t *host = world->hosts[i];
    bool waits = host->state == HOST_UP && uv_loop_alive(&host->loop);
    const char *other_state = host->state == HOST_UP ? "has nothing to do" : "is down";
    char address[IP_TEXT_SIZE];
    ip_format(&host->ip4, address);
    (void)fprintf(stream, "%s (%s) %s\n", host->name, address, waits ? "waits for:" : other_state);
    if (waits)
      xuv_print_alive(&host->loop, stream);
  }
}
