/* The work of a recursive watch. A candidate is looked up and watched on the loop's thread. Then it
 * is listed, in that order so that no entry is missed, and gives further candidates.
 *
 * Listing may wait for a disk, so it is done on the pool. Only a start, or events that find a tree
 * idle, list on the loop's thread for one slice: small trees and changes then need no thread. */
#include "notify/epoll/inotify_scan.h"

#include <time.h>

#include "base/memory.h"
#include "notify/epoll/inotify_lookup.h"
#include "work/fs.h"
#include "work/pool.h"

enum {
  SLICE_NS = 2000000,
  SURE_STEPS = 48,
  ENTRIES_PER_STEP = 32,
  INLINE_ENTRIES = 1024, /* a larger directory is left to the pool */
  JOB_ENTRIES = 2048,
  JOB_LISTINGS = 256,
};

/* A batch of listings. It goes to the pool again and again, and keeps those not yet finished. */
struct scan_job {
  struct fs_task task;
  struct file_source *tree; /* NULL once that has dropped its work */
  bool submitted;
  _Atomic(struct listing *) reading; /* by the worker */
  unsigned count;
  unsigned applied; /* since it came back */
  unsigned kept;    /* of those */
  struct listing *listings[JOB_LISTINGS];
};

/* One tree's share of a slice. */
struct turn {
  struct file_source *tree;
  struct slice *slice;
  struct open_directory directory;
  bool may_list;
  bool starting;
  bool keeps_error; /* rather than report it */
  int error;
};

static struct inotify_node *node_at(struct list *link) {
  return CONTAINER_OF(link, struct inotify_node, work);
}

static void mark_busy(struct file_source *tree) {
  if (list_is_empty(&tree->busy))
    list_append(&tree->state->busy, &tree->busy);
}

static void report(const struct file_source *tree, const struct inotify_node *parent,
                   const char *name, int events) {
  char buffer[PATH_MAX];
  fs_event_report(tree->watch->owner, inotify_tree_name(parent, name, buffer), events);
}

static void report_error(struct file_source *tree, const struct inotify_node *parent,
                         const char *name, int error) {
  char buffer[PATH_MAX];
  tree->has_gaps = true;
  fs_event_report_error(tree->watch->owner, parent ? inotify_tree_name(parent, name, buffer) : NULL,
                        error);
}

static void fail(struct turn *turn, const struct inotify_node *node, int error) {
  /* What is gone, is no directory, or is closed to this user has nothing to report. */
  if (error == UV_ENOENT || error == UV_ENOTDIR || error == UV_EACCES)
    return;
  if (turn->keeps_error || (error == UV_ENOSPC && node->scan != SCAN_ALL))
    turn->error = error;
  else
    report_error(turn->tree, node->parent, node->name, error);
}

/* A stale path is put right by an event that is still to come, unless it is the root's. Returns
 * whether the node now waits for that. */
static bool block(struct file_source *tree, struct inotify_node *node) {
  if (!inotify_path_leads_to(tree->root->name, tree->root->file)) {
    tree->has_gaps = true;
    return false;
  }
  list_append(&tree->blocked, &node->work);
  return true;
}

/* Takes `node` from its queue, and returns whether there is work to do on it now. */
static bool take_node(struct file_source *tree, struct inotify_node *node) {
  list_remove(&node->work);
  const struct inotify_node *top = inotify_node_top(node);
  if (top->tree && top != tree->root)
    list_append(&tree->blocked, &node->work);
  return top == tree->root;
}

static struct inotify_node *queue_candidate(struct file_source *tree, struct inotify_node *parent,
                                            const char *name, enum scan_kind scan) {
  struct inotify_node *node = inotify_node_child(tree->state, parent, name, false, NULL);
  if (!node && !(node = inotify_node_new(tree->state, parent, name)))
    return NULL;
  node->scan = LARGER(node->scan, scan);
  list_remove(&node->work);
  list_append(&tree->candidates, &node->work);
  return node;
}

void inotify_scan_entry(struct file_source *tree, struct inotify_node *parent, const char *name,
                        bool has_left) {
  if (list_is_empty(&tree->busy) && !tree->job)
    tree->was_idle = true;
  mark_busy(tree);
  struct inotify_node *node = queue_candidate(tree, parent, name, SCAN_ALL);
  if (node)
    node->has_left = has_left;
  else
    report_error(tree, parent, name, UV_ENOMEM);
}

/* New directories go ahead of what is left of the start. */
static void queue_unlisted(struct file_source *tree, struct inotify_node *node) {
  if (node->scan == SCAN_ALL)
    list_prepend(&tree->unlisted, &node->work);
  else
    list_append(&tree->unlisted, &node->work);
}

static void on_watched(struct turn *turn, struct inotify_node *node, const struct stat *status) {
  struct file_source *tree = turn->tree;
  if (turn->starting)
    node->scan = SCAN_SILENT;
  if (node->scan == SCAN_CHANGED && inotify_changed_since(status, tree->since)) {
    report(tree, node->parent, node->name, UV_RENAME | UV_CHANGE);
    tree->owes_loss = true;
  }
  queue_unlisted(tree, node);
}

static void look_up(struct turn *turn, struct inotify_node *node) {
  struct file_source *tree = turn->tree;
  struct stat status;
  int result = inotify_lookup(tree, &turn->directory, node, &status);
  if (node->id) {
    on_watched(turn, node, &status);
    return;
  }
  if (result == SCAN_PATH_IS_STALE && block(tree, node))
    return;
  if (result < 0)
    fail(turn, node, result);
  /* Otherwise the node of a name that is gone stays, for the event that says where it went. */
  if (result != 0 && node->has_left)
    inotify_discard_same_name(tree, node, NULL);
  inotify_node_discard(tree->state, node);
}

/* The listing of the first unlisted node, or NULL if that gets none. */
static struct listing *next_listing(struct turn *turn) {
  struct file_source *tree = turn->tree;
  struct inotify_node *node = node_at(tree->unlisted.next);
  if (!take_node(tree, node))
    return NULL;
  char buffer[PATH_MAX];
  const char *path = inotify_tree_path(node->parent, node->name, buffer);
  struct listing *listing = path ? memory_allocate(sizeof *listing + strlen(path) + 1) : NULL;
  if (!listing) {
    fail(turn, node, path ? UV_ENOMEM : UV_ENAMETOOLONG);
    return NULL;
  }
  *listing = (struct listing){.moves = tree->moves,
                              .file = node->file,
                              .kind = node->scan,
                              .since = tree->since,
                              .status = SCAN_UNFINISHED};
  memcpy(listing->path, path, strlen(path) + 1);
  list_init(&listing->node);
  list_append(&listing->node, &node->work);
  return listing;
}

static void apply_entries(struct turn *turn, struct inotify_node *node, struct listing *listing) {
  enum scan_kind scan = LARGER(listing->kind, SCAN_CHANGED);
  for (size_t at = 0; at < listing->size; at += strlen(listing->entries + at) + 1) {
    int flags = (uint8_t)listing->entries[at++];
    const char *name = listing->entries + at;
    if (flags & (UV_RENAME | UV_CHANGE))
      report(turn->tree, node, name, flags & (UV_RENAME | UV_CHANGE));
    if (flags & ENTRY_MAY_BE_DIRECTORY && !queue_candidate(turn->tree, node, name, scan))
      listing->status = UV_ENOMEM;
  }
  listing->size = 0;
}

/* Takes in what has been read. Returns whether the listing is to go on, and frees it if not. */
static bool apply_listing(struct turn *turn, struct listing *listing) {
  struct file_source *tree = turn->tree;
  struct inotify_node *node = list_is_empty(&listing->node) ? NULL : node_at(listing->node.next);
  if (node && take_node(tree, node)) {
    apply_entries(turn, node, listing);
    if (listing->status == SCAN_UNFINISHED) {
      list_append(&listing->node, &node->work);
      return true;
    }
    if (listing->status < 0)
      fail(turn, node, listing->status);
    else if (listing->status == SCAN_PATH_IS_STALE && listing->moves != tree->moves)
      queue_unlisted(tree, node);
    else if (listing->status == SCAN_PATH_IS_STALE)
      (void)block(tree, node);
  }
  inotify_listing_free(listing);
  return false;
}

static void list_here(struct turn *turn) {
  struct listing *listing = next_listing(turn);
  if (!listing)
    return;
  unsigned budget = listing->kind == SCAN_CHANGED ? 0 : INLINE_ENTRIES;
  inotify_listing_read(listing, &budget, false);
  turn->slice->sure_steps -=
      SMALLER(turn->slice->sure_steps, (INLINE_ENTRIES - budget) / ENTRIES_PER_STEP);
  if (listing->status != SCAN_UNFINISHED) {
    (void)apply_listing(turn, listing);
    return;
  }
  list_prepend(&turn->tree->unlisted, list_take(&listing->node));
  inotify_listing_free(listing);
  turn->may_list = false;
}

static void run_job(struct fs_task *task) {
  struct scan_job *job = CONTAINER_OF(task, struct scan_job, task);
  unsigned budget = JOB_ENTRIES;
  for (unsigned i = 0; i < job->count && budget > 0; i++) {
    job->reading = job->listings[i];
    inotify_listing_read(job->listings[i], &budget, true);
  }
  job->reading = NULL;
}

static void free_job(struct scan_job *job) {
  for (unsigned i = 0; i < job->count; i++)
    if (i < job->kept || i >= job->applied)
      inotify_listing_free(job->listings[i]);
  memory_free(job);
}

static void finish_job(struct fs_task *task) {
  struct scan_job *job = CONTAINER_OF(task, struct scan_job, task);
  job->submitted = false;
  struct listing *torn = job->reading; /* a fork came while the worker was changing it */
  if (torn)
    torn->stream = torn->entries = NULL;
  if (!job->tree) {
    free_job(job);
    return;
  }
  mark_busy(job->tree);
  inotify_scan_schedule(job->tree->state);
}

static void submit_job(struct turn *turn) {
  struct file_source *tree = turn->tree;
  if (!tree->job && !(tree->job = memory_allocate_zeroed(1, sizeof *tree->job))) {
    turn->error = UV_ENOMEM;
    return;
  }
  struct scan_job *job = tree->job;
  job->count = job->kept;
  job->applied = job->kept = 0;
  for (unsigned i = job->count; i < JOB_LISTINGS && !list_is_empty(&tree->unlisted); i++)
    if ((job->listings[job->count] = next_listing(turn)))
      job->count++;
  job->tree = tree;
  job->task.run = run_job;
  job->task.finish = finish_job;
  job->submitted = fs_task_submit(tree->state->loop->public, &job->task) == 0;
  if (!job->submitted)
    run_job(&job->task);
}

enum step {
  STEP_TAKEN,
  STEP_POSTPONED,
  STEP_NONE /* the tree is done, or waits for its job */
};

static enum step take_step(struct turn *turn) {
  struct file_source *tree = turn->tree;
  struct scan_job *job = tree->job;
  if (!list_is_empty(&tree->candidates)) {
    struct inotify_node *node = node_at(tree->candidates.next);
    if (!take_node(tree, node))
      return STEP_TAKEN;
    if (node->id) /* it was blocked */
      queue_unlisted(tree, node);
    else
      look_up(turn, node);
  } else if (job && job->submitted) {
    return STEP_NONE;
  } else if (job && job->applied < job->count) {
    struct listing *listing = job->listings[job->applied++];
    if (apply_listing(turn, listing))
      job->listings[job->kept++] = listing;
  } else if (list_is_empty(&tree->unlisted) && !(job && job->kept > 0)) {
    memory_free(job);
    tree->job = NULL;
    return STEP_NONE;
  } else if (turn->may_list) {
    list_here(turn);
  } else if (turn->starting || !uv_loop_alive(tree->state->loop->public)) {
    return STEP_POSTPONED; /* one job after another would keep the loop alive */
  } else {
    submit_job(turn);
  }
  return STEP_TAKEN;
}

struct slice inotify_slice(void) {
  return (struct slice){uv_hrtime() + SLICE_NS, SURE_STEPS};
}

static bool has_time(struct slice *slice) {
  if (slice->sure_steps == 0)
    return uv_hrtime() < slice->deadline;
  slice->sure_steps--;
  return true;
}

/* A tree that cannot be watched whole gives its watches back, which others may need. */
static void give_up(struct file_source *tree, int error) {
  tree->recursive = false;
  if (inotify_scan_reset(tree) != 0)
    inotify_scan_stop(tree);
  report_error(tree, NULL, NULL, error);
}

static void take_turn(struct turn *turn) {
  struct file_source *tree = turn->tree;
  enum step step = STEP_TAKEN;
  while (step == STEP_TAKEN && !turn->error && has_time(turn->slice))
    step = take_step(turn);
  inotify_lookup_close(&turn->directory);
  if (turn->error) {
    if (!turn->keeps_error)
      give_up(tree, turn->error);
  } else if (step != STEP_NONE) {
    mark_busy(tree);
  } else if (tree->owes_loss && !tree->job) {
    tree->owes_loss = false;
    fs_event_report_loss(tree->watch->owner);
  }
}

int inotify_scan_start(struct file_source *tree, struct slice *slice, bool report_errors) {
  struct turn turn = {tree, slice, .may_list = true, .starting = true,
                      .keeps_error = !report_errors};
  list_append(&tree->unlisted, &tree->root->work);
  take_turn(&turn);
  /* Files are stamped by this clock, which may be a tick behind the exact one. */
  (void)clock_gettime(CLOCK_REALTIME_COARSE, &tree->since);
  return turn.error;
}

void inotify_scan_stop(struct file_source *tree) {
  if (tree->root)
    inotify_node_discard(tree->state, tree->root);
  while (!list_is_empty(&tree->moving))
    inotify_node_discard(tree->state,
                         CONTAINER_OF(tree->moving.next, struct inotify_node, siblings));

  /* The queued nodes stay linked to each other until they are freed. */
  list_remove(&tree->candidates);
  list_remove(&tree->unlisted);
  list_remove(&tree->blocked);
  list_remove(&tree->busy);
  tree->was_idle = tree->owes_loss = false;

  struct scan_job *job = tree->job;
  tree->job = NULL;
  if (job && job->submitted) {
    job->tree = NULL;
    if (tree->state->notifier->watcher.fd >= 0) /* after a fork it is cancelled already */
      (void)job_cancel((uv_req_t *)&job->task.request);
  } else if (job) {
    free_job(job);
  }
}

int inotify_scan_reset(struct file_source *tree) {
  struct inotify_node *root = inotify_node_new(tree->state, NULL, tree->root->name);
  if (!root)
    return UV_ENOMEM;
  root->file = tree->root->file;
  inotify_node_set_id(tree->state, root, tree->root->id);
  inotify_scan_stop(tree);
  root->tree = tree;
  tree->root = root;
  return 0;
}

void inotify_scan_run(struct notifier_state *state, struct slice *slice) {
  struct list batch;
  list_move(&state->busy, &batch);
  while (!list_is_empty(&batch) && has_time(slice)) {
    struct file_source *tree = CONTAINER_OF(list_take(&batch), struct file_source, busy);
    struct turn turn = {tree, slice, .may_list = tree->was_idle};
    tree->was_idle = false;
    take_turn(&turn);
  }
  list_append_all(&batch, &state->busy);
  list_move(&batch, &state->busy);
}

static void run_next_slice(struct deferred *deferred) {
  struct notifier_state *state = CONTAINER_OF(deferred, struct notifier_state, next_slice);
  state->freed = 0;
  inotify_free_discarded(state);
  inotify_scan_run(state, &(struct slice){uv_hrtime() + SLICE_NS, 2});
  inotify_scan_schedule(state);
}

void inotify_scan_schedule(struct notifier_state *state) {
  if (!list_is_empty(&state->busy) || !list_is_empty(&state->discarded))
    deferred_queue(&state->loop->trailing, &state->next_slice, run_next_slice);
}
