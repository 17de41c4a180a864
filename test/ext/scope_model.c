/* Random programs with scopes, checked against a model: a tree that says who owns what. Every
 * member lies in memory that its scope's callback frees, so a late callback is a use after free. */
#include <xuv.h>

#include "gate.h"
#include "network.h"
#include "random.h"

enum {
  MOST_SCOPES = 12,
  MOST_MEMBERS = 8,
  STEPS = 150
};

struct node {
  xuv_scope_t scope;
  struct node *parent;
  bool has_ended;
  int status;
  unsigned owed; /* callbacks of members, and holds */
  unsigned holds;
  unsigned used;
  struct member {
    union {
      union uv_any_handle handle;
      union uv_any_req request;
      xuv_stream_t stream;
    };
    bool is_open_handle;
  } members[MOST_MEMBERS];
};

static struct node *nodes[MOST_SCOPES];
static uint64_t seed;
static unsigned steps_left;

static void step(void);

static unsigned choose(unsigned limit) {
  return random_below(&seed, limit);
}

static void mark_ended(struct node *node, int status) {
  node->has_ended = true;
  node->status = status;
  for (int i = 0; i < MOST_SCOPES; i++)
    if (nodes[i] && nodes[i]->parent == node && !nodes[i]->has_ended)
      mark_ended(nodes[i], status);
}

static bool has_met_deadline(const struct node *node) {
  return node && !node->has_ended && node->scope.status == UV_ETIMEDOUT;
}

/* Deadlines are the one thing that the model learns from the library. */
static void check_all(void) {
  for (int i = 0; i < MOST_SCOPES; i++)
    if (has_met_deadline(nodes[i]))
      mark_ended(nodes[i], UV_ETIMEDOUT);
  for (int i = 0; i < MOST_SCOPES; i++) {
    const struct node *node = nodes[i];
    if (!node)
      continue;
    EXPECT_EQ(uv_is_closing(HANDLE_OF(&node->scope)), node->has_ended);
    EXPECT_EQ(node->scope.status, node->status);
    for (unsigned m = 0; m < node->used; m++)
      if (node->members[m].is_open_handle)
        EXPECT_EQ(uv_is_closing(HANDLE_OF(&node->members[m])), node->has_ended);
  }
}

/* Any callback may go on with the program. */
static void called_back(struct node *node) {
  EXPECT_GT(node->owed--, 0);
  if (choose(2))
    step();
}

static void on_scope_over(uv_handle_t *scope) {
  struct node *node = scope->data, *parent = node->parent;
  check_all();
  EXPECT(node->has_ended);
  EXPECT_EQ(node->owed, 0);
  for (int i = 0; i < MOST_SCOPES; i++)
    if (nodes[i] == node)
      nodes[i] = NULL;
  free(node);
  if (parent)
    called_back(parent);
}

static void on_closed(uv_handle_t *handle) {
  called_back(handle->data);
}

static void on_worked(uv_work_t *work, int status) {
  struct node *node = work->data;
  check_all();
  EXPECT(status == 0 || (status == UV_ECANCELED && node->has_ended));
  called_back(node);
}

static void on_file(uv_fs_t *request) {
  uv_fs_req_cleanup(request);
  called_back(request->data);
}

static void on_lookup(uv_getaddrinfo_t *request, int status, struct addrinfo *addresses) {
  EXPECT(status == 0 ? addresses != NULL : status == UV_EAI_CANCELED);
  uv_freeaddrinfo(addresses);
  called_back(request->data);
}

static void on_written(uv_write_t *write, int status) {
  (void)status;
  called_back(write->data);
}

static void on_tick(uv_timer_t *timer) {
  EXPECT(!((struct node *)timer->data)->has_ended);
  step();
}

static void run_until_cancelled(uv_work_t *work) {
  SLEEP_UNTIL(xuv_work_is_cancelled(work));
}

static void *next_member(struct node *node) {
  struct member *member = &node->members[node->used++];
  member->handle.handle.data = node; /* where a request has it too */
  node->owed++;
  return member;
}

static void add_handle(struct node *node, void *handle) {
  EXPECT_OK(xuv_scope_add_handle(&node->scope, handle, on_closed));
  ((struct member *)handle)->is_open_handle = true;
}

static void add_streams(struct node *node, uv_loop_t *loop) {
  void *from = next_member(node), *to = next_member(node), *write = next_member(node);
  EXPECT_OK(xuv_stream_pair(loop, from, to, 4));
  add_handle(node, from);
  add_handle(node, to);
  EXPECT_OK(uv_write(write, from, text_buffer("more than fits"), 1, on_written));
  if (choose(2))
    EXPECT_OK(xuv_scope_add_req(&node->scope, write));
}

static void add_member(struct node *node, uv_loop_t *loop) {
  static const struct addrinfo numeric = {.ai_flags = AI_NUMERICHOST};
  unsigned kind = choose(6);
  if (kind == 0) {
    add_streams(node, loop);
    return;
  }
  void *member = next_member(node);
  if (kind == 1) {
    EXPECT_OK(uv_timer_init(loop, member));
    EXPECT_OK(uv_timer_start(member, on_tick, choose(3), 0));
    add_handle(node, member);
    return;
  }
  if (kind == 2)
    EXPECT_OK(uv_fs_stat(loop, member, ".", on_file));
  else if (kind == 3)
    EXPECT_OK(uv_getaddrinfo(loop, member, on_lookup, "127.0.0.1", NULL, &numeric));
  else
    EXPECT_OK(uv_queue_work(loop, member, kind == 4 ? empty_job : run_until_cancelled, on_worked));
  EXPECT_OK(xuv_scope_add_req(&node->scope, member));
}

static void adopt(struct node *parent, struct node *node) {
  int expected = node->parent ? UV_EBUSY : 0;
  for (const struct node *above = parent; above && !expected; above = above->parent)
    expected = above == node ? UV_ELOOP : 0;
  if (parent->has_ended || node->has_ended)
    expected = parent->has_ended ? UV_ECANCELED : UV_EINVAL;
  EXPECT_ERROR(xuv_scope_add_handle(&parent->scope, HANDLE_OF(&node->scope), NULL), expected);
  if (!expected) {
    node->parent = parent;
    parent->owed++;
  }
}

static void end(struct node *node) {
  int status = (int)choose(100);
  EXPECT_ERROR(xuv_scope_end(&node->scope, status), node->has_ended ? UV_EALREADY : 0);
  if (!node->has_ended)
    mark_ended(node, status);
}

static void close_member(struct member *member) {
  if (member->is_open_handle && !uv_is_closing(HANDLE_OF(member)))
    CLOSE(member, choose(2) ? on_closed : NULL);
  member->is_open_handle = false;
}

/* A hold is refused only when nothing is owed. */
static void hold(struct node *node) {
  int error = xuv_scope_hold(&node->scope);
  EXPECT(!error || (error == UV_ECANCELED && node->has_ended && node->owed == 0));
  node->holds += !error;
  node->owed += !error;
}

static void release(struct node *node) {
  EXPECT_ERROR(xuv_scope_release(&node->scope), node->holds ? 0 : UV_EINVAL);
  node->owed -= node->holds > 0;
  node->holds -= node->holds > 0;
}

static void act_on(struct node *node, struct node *other) {
  switch (choose(14)) {
  case 0: end(node); break;
  case 1: hold(node); break;
  case 2: release(node); break;
  case 3: close_member(&node->members[choose(MOST_MEMBERS)]); break;
  case 4:
    EXPECT_ERROR(xuv_scope_set_timeout(&node->scope, choose(4)),
                 node->has_ended ? UV_ECANCELED : 0);
    break;
  case 5:
  case 6:
  case 7: adopt(other ? other : node, node); break;
  default:
    if (!node->has_ended && node->used + 3 <= MOST_MEMBERS)
      add_member(node, test_loop());
  }
}

static void step(void) {
  if (steps_left == 0)
    return;
  steps_left--;
  check_all();
  struct node **place = &nodes[choose(MOST_SCOPES)];
  if (*place) {
    act_on(*place, nodes[choose(MOST_SCOPES)]);
  } else {
    *place = calloc(1, sizeof **place);
    (*place)->scope.data = *place;
    EXPECT_OK(xuv_scope_init(test_loop(), &(*place)->scope, on_scope_over));
  }
  check_all();
}

static void run_program(uv_loop_t *loop) {
  for (steps_left = STEPS; steps_left > 0; step()) {
    if (choose(4) > 0)
      continue;
    EXPECT_OK(xuv_clock_advance(loop, 300000));
    uv_run(loop, UV_RUN_NOWAIT);
  }
  check_all();
  for (int i = 0; i < MOST_SCOPES; i++) {
    while (nodes[i] && nodes[i]->holds > 0)
      release(nodes[i]);
    if (nodes[i])
      end(nodes[i]);
  }
  uv_run(loop, UV_RUN_DEFAULT);
  for (int i = 0; i < MOST_SCOPES; i++)
    EXPECT(!nodes[i]);
}

TEST(random_programs_match_the_model) {
  EXPECT_OK(xuv_set_clock(loop, XUV_CLOCK_MANUAL));
  for (int program = 1; program <= (under_wine() || under_qemu() ? 40 : 300); program++) {
    seed = (uint64_t)program;
    run_program(loop);
  }
}
