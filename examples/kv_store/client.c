/* The client. It asks every replica, and goes on when a majority has answered. A put first asks for
 * the newest version, and then stores the next. */
#include "store.h"

enum {
  PATIENCE_MS = 300
};

static void on_record(struct channel *channel, struct record *record);

static void on_connect(uv_connect_t *request, int status) {
  struct channel *channel = request->handle->data;
  if (status < 0) {
    channel_close(channel);
    return;
  }
  channel_read(channel);
  channel_send(channel, ((struct client *)channel->owner)->request);
}

static void connect_to(struct client *client, int replica) {
  struct channel *channel = channel_open(client->patience.loop, client, on_record);
  client->channels[replica] = channel;
  if (uv_tcp_connect(&channel->connect, &channel->tcp,
                     (struct sockaddr *)&client->addresses[replica], on_connect) < 0)
    channel_close(channel);
}

/* A connection that is silent may be to a machine that has crashed. */
static void try_again(uv_timer_t *patience) {
  struct client *client = (void *)((char *)patience - offsetof(struct client, patience));
  for (int i = 0; i < REPLICAS; i++) {
    if (client->has_answered[i])
      continue;
    channel_close(client->channels[i]);
    connect_to(client, i);
  }
}

static void send_request(struct client *client) {
  client->request.number++;
  MUST(uv_timer_start(&client->patience, try_again, PATIENCE_MS, PATIENCE_MS));
  for (int i = 0; i < REPLICAS; i++) {
    struct channel *channel = client->channels[i];
    client->has_answered[i] = false;
    if (!channel)
      connect_to(client, i);
    else if (uv_is_active((uv_handle_t *)&channel->tcp)) /* else it is sent on connecting */
      channel_send(channel, client->request);
  }
}

static void on_majority(struct client *client) {
  if (client->will_put && !client->request.is_put) {
    client->request.is_put = true;
    client->request.version = client->newest.version + 1;
    send_request(client);
    return;
  }
  client->request.is_put = false;
  uv_timer_stop(&client->patience);
  client->on_done(client, &client->newest);
}

static void on_record(struct channel *channel, struct record *record) {
  struct client *client = channel->owner;
  bool counts = record && record->number == client->request.number &&
                uv_is_active((uv_handle_t *)&client->patience);
  int answers = 0;
  for (int i = 0; i < REPLICAS; i++) {
    if (client->channels[i] == channel && !record)
      client->channels[i] = NULL;
    client->has_answered[i] |= counts && client->channels[i] == channel;
    answers += client->has_answered[i];
  }
  if (counts && record->version > client->newest.version)
    client->newest = *record;
  if (counts && answers == MAJORITY)
    on_majority(client);
}

void client_start(struct client *client, uv_loop_t *loop) {
  MUST(uv_timer_init(loop, &client->patience));
}

void client_ask(struct client *client, const char *key, const char *value) {
  client->request = (struct record){.number = client->request.number};
  client->newest = (struct record){0};
  client->will_put = value != NULL;
  snprintf(client->request.key, sizeof client->request.key, "%s", key);
  snprintf(client->request.value, sizeof client->request.value, "%s", value ? value : "");
  send_request(client);
}

void client_close(struct client *client) {
  uv_close((uv_handle_t *)&client->patience, NULL);
  for (int i = 0; i < REPLICAS; i++)
    channel_close(client->channels[i]);
}
