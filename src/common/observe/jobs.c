/* Observing jobs. A request has no room to spare, so each has a record, keyed by its address. */
#include "base/memory.h"
#include "observe/observer.h"

struct record {
  struct table_entry entry;
  uint64_t queued_at;
  const char *type; /* NULL unless the job is traced */
  const char *detail;
  char function[]; /* and then the detail */
};

/* Requests are further apart than this, so no two share a hash. */
static size_t hash_of(const uv_req_t *request) {
  return (size_t)((uintptr_t)request / sizeof *request);
}

static struct record *find_record(const struct observer *observer, const uv_req_t *request) {
  LIST_EACH(node, table_bucket(&observer->jobs, hash_of(request))) {
    struct record *record = CONTAINER_OF(node, struct record, entry.link);
    if (record->entry.hash == hash_of(request))
      return record;
  }
  return NULL;
}

static struct record *make_traced_record(struct loop *loop, const uv_req_t *request) {
  struct description about;
  describe_request(loop, request, &about);
  const char *function = name_cache_find(&loop->observer->names, about.callback);
  size_t function_size = strlen(function) + 1;
  size_t detail_size = strlen(about.detail) + 1;
  struct record *record = memory_allocate(sizeof *record + function_size + detail_size);
  if (record) {
    record->type = about.type;
    memcpy(record->function, function, function_size);
    record->detail = memcpy(record->function + function_size, about.detail, detail_size);
  }
  return record;
}

bool observer_job_queued(struct loop *loop, const uv_req_t *request) {
  struct observer *observer = loop->observer;
  struct record *record =
      trace_is_on() ? make_traced_record(loop, request) : memory_allocate_zeroed(1, sizeof *record);
  if (!record)
    return false;
  record->queued_at = uv_hrtime();
  uv_mutex_lock(&observer->lock);
  table_insert(&observer->jobs, &record->entry, hash_of(request));
  uv_mutex_unlock(&observer->lock);
  return true;
}

void observer_job_ran(struct loop *loop, const uv_req_t *request, uint64_t began) {
  struct observer *observer = observer_of(loop);
  uint64_t ended = uv_hrtime();
  uv_mutex_lock(&observer->lock);
  const struct record *record = find_record(observer, request);
  uint64_t waited = began - record->queued_at;
  histogram_add(&observer->pool_wait, waited);
  uv_mutex_unlock(&observer->lock);
  if (record->type)
    trace_record(&(struct trace_event){.category = "pool",
                                       .name = record->type,
                                       .function = record->function,
                                       .detail = record->detail,
                                       .waited = waited,
                                       .began = began,
                                       .ended = ended});
}

void observer_job_over(struct loop *loop, const uv_req_t *request) {
  struct observer *observer = observer_of(loop);
  uv_mutex_lock(&observer->lock);
  struct record *record = find_record(observer, request);
  table_remove(&observer->jobs, &record->entry);
  uv_mutex_unlock(&observer->lock);
  memory_free(record);
}
