/* The store's test. While a client stores some keys, the replicas are cut off, reset and crashed at
 * random. Then all is mended, and every key that was acknowledged must be there. */
#include <xuv.h>

#include "store.h"

#define MS UINT64_C(1000000)

enum {
  KEYS = 12,
  PORT = 7000,
  MOST_FAULTS = 1000
};

static const char *const names[REPLICAS] = {"red", "green", "blue"};
static const char *const addresses[REPLICAS] = {"10.0.1.1", "10.0.1.2", "10.0.1.3"};

static struct trial {
  xuv_world_t *world;
  xuv_host_t *hosts[REPLICAS];
  struct replica replicas[REPLICAS];
  struct client client;
  int stored, checked;
  char key[16], value[32];
  bool has_lost;
} trial;

static void ask_about(int number, bool puts) {
  snprintf(trial.key, sizeof trial.key, "key%d", number);
  snprintf(trial.value, sizeof trial.value, "value%d", number);
  client_ask(&trial.client, trial.key, puts ? trial.value : NULL);
}

static void on_done(struct client *client, const struct record *result) {
  if (client->will_put) {
    if (++trial.stored < KEYS)
      ask_about(trial.stored, true);
    return;
  }
  trial.has_lost = strcmp(result->value, trial.value) != 0;
  if (!trial.has_lost && ++trial.checked < KEYS)
    ask_about(trial.checked, false);
}

static void start_replica(xuv_host_t *host, void *replica) {
  replica_start(replica, xuv_host_loop(host));
}

static void end_replica(xuv_host_t *host, void *replica) {
  (void)host;
  replica_free(replica);
}

static void start_client(xuv_host_t *host, void *client) {
  client_start(client, xuv_host_loop(host));
  ask_about(0, true);
}

static void add_hosts(char logs[REPLICAS][1024], bool has_bug) {
  xuv_host_options_t options = {.job_time = 30 * MS,
                                .start_cb = start_replica,
                                .close_cb = free_channel,
                                .end_cb = end_replica};
  for (int i = 0; i < REPLICAS; i++) {
    struct replica *replica = options.data = &trial.replicas[i];
    replica->ip = options.address = addresses[i];
    replica->log_path = logs[i];
    replica->port = PORT;
    replica->has_bug = has_bug;
    options.name = names[i];
    MUST(xuv_host_create(trial.world, &trial.hosts[i], &options));
    MUST(uv_ip4_addr(addresses[i], PORT, &trial.client.addresses[i]));
  }
  trial.client.on_done = on_done;
  options = (xuv_host_options_t){
      .name = "client", .start_cb = start_client, .close_cb = free_channel, .data = &trial.client};
  MUST(xuv_host_create(trial.world, NULL, &options));
}

static void crash(xuv_host_t *host) {
  if (xuv_host_loop(host))
    MUST(xuv_host_crash(host));
}

static void mend(void) {
  MUST(xuv_world_heal(trial.world, NULL, NULL));
  for (int i = 0; i < REPLICAS; i++)
    if (!xuv_host_loop(trial.hosts[i]))
      MUST(xuv_host_restart(trial.hosts[i]));
}

static void cause_a_fault(void) {
  xuv_host_t *victim = trial.hosts[xuv_world_random(trial.world, REPLICAS)];
  switch (xuv_world_random(trial.world, 6)) {
  case 0: crash(victim); break;
  case 1: MUST(xuv_world_partition(trial.world, victim, NULL)); break;
  case 2: MUST(xuv_world_reset(trial.world, victim, NULL)); break;
  default: mend();
  }
}

/* Gives what went wrong, or NULL. */
static const char *try_seed(void) {
  xuv_link_t link = {.latency = MS, .jitter = 4 * MS, .loss = 0.01, .splitting = 0.2};
  MUST(xuv_world_set_link(trial.world, NULL, NULL, &link));
  for (int faults = 0; trial.stored < KEYS && faults < MOST_FAULTS; faults++) {
    xuv_world_run(trial.world, xuv_world_random(trial.world, 200 * MS));
    cause_a_fault();
  }
  mend();
  if (trial.stored == KEYS) {
    ask_about(0, false);
    xuv_world_run(trial.world, 60000 * MS);
  }
  if (trial.has_lost)
    return "was acknowledged, and is lost";
  if (trial.checked < KEYS)
    xuv_world_print_waiting(trial.world, stdout);
  return trial.checked < KEYS ? "gets no answer" : NULL;
}

static void remove_files(char logs[REPLICAS][1024]) {
  uv_fs_t request;
  for (int i = 0; i < REPLICAS; i++)
    MUST(uv_fs_unlink(NULL, &request, logs[i], NULL));
}

int simulate(int first_seed, int count, bool has_bug, const char *timeline_path) {
  char temporary[900], pattern[1000], logs[REPLICAS][1024];
  uv_fs_t folder, request;
  FILE *timeline = timeline_path ? fopen(timeline_path, "w") : NULL;
  must(timeline_path && !timeline ? UV_EIO : 0, "cannot create the timeline");
  MUST(uv_os_tmpdir(temporary, &(size_t){sizeof temporary}));
  snprintf(pattern, sizeof pattern, "%s/kv_store-XXXXXX", temporary);
  MUST(uv_fs_mkdtemp(NULL, &folder, pattern, NULL));
  for (int i = 0; i < REPLICAS; i++)
    snprintf(logs[i], sizeof logs[i], "%.1000s/%s", folder.path, names[i]);

  const char *failure = NULL;
  for (int seed = first_seed; seed - first_seed < count && !failure; seed++) {
    memset(&trial, 0, sizeof trial);
    MUST(xuv_world_create(&trial.world, (uint64_t)seed));
    MUST(xuv_world_record(trial.world, timeline));
    add_hosts(logs, has_bug);
    failure = try_seed();
    if (failure)
      printf("Seed %d: %s %s. Digest %08lx.\nTo replay it: kv_store %s %d 1 timeline.json\n", seed,
             trial.key, failure, (unsigned long)(xuv_world_digest(trial.world) >> 32),
             has_bug ? "simulate-bug" : "simulate", seed);
    MUST(xuv_world_destroy(trial.world));
    remove_files(logs);
  }
  if (!failure)
    printf("Seeds that pass: %d.\n", count);
  MUST(uv_fs_rmdir(NULL, &request, folder.path, NULL));
  uv_fs_req_cleanup(&folder);
  must(timeline && fclose(timeline) != 0 ? UV_EIO : 0, "cannot write the timeline");
  return failure != NULL;
}
