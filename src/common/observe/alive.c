/* Listing a loop's handles, and what keeps it alive. */
#include "base/memory.h"
#include "loop/handle.h"
#include "loop/request.h"
#include "observe/describe.h"
#include "seam/symbol.h"

struct walk {
  struct loop *loop;
  xuv_alive_cb visit;
  void *argument;
  struct name_cache *names; /* NULL if there was no memory for them */
};

static void visit(const struct walk *walk, xuv_alive_t alive, const struct description *about) {
  char name[NAME_SIZE] = "";
  if (!walk->names && about->callback)
    symbol_name(about->callback, name, sizeof name);
  alive.type = about->type;
  alive.detail = about->detail;
  alive.callback = walk->names ? name_cache_find(walk->names, about->callback) : name;
  walk->visit(&alive, walk->argument);
}

static void visit_handles(const struct walk *walk) {
  LIST_EACH(node, loop_handles(walk->loop)) {
    struct handle *handle = CONTAINER_OF(node, struct handle, link);
    bool closing = handle_is_closing(handle);
    if (!closing && !(handle_is_active(handle) && handle_has(handle, HANDLE_REFERENCED)))
      continue;
    xuv_alive_t alive = {.handle = (uv_handle_t *)handle,
                         .age = closing ? 0 : loop_stamp(walk->loop) - handle->born};
    struct description description;
    describe_handle(alive.handle, &description);
    visit(walk, alive, &description);
  }
}

static void visit_requests(const struct walk *walk) {
  LIST_EACH(node, &walk->loop->requests) {
    struct request *request = CONTAINER_OF(node, struct request, link);
    if (request_is_mark(request))
      continue;
    xuv_alive_t alive = {.request = (uv_req_t *)request,
                         .age = loop_stamp(walk->loop) - request->born};
    struct description description;
    describe_request(walk->loop, alive.request, &description);
    visit(walk, alive, &description);
  }
}

static void visit_queue(const struct walk *walk, const char *type, size_t count) {
  struct description description = {.type = type};
  (void)snprintf(description.detail, DETAIL_SIZE, "%lu queued", (unsigned long)count);
  if (count > 0)
    visit(walk, (xuv_alive_t){0}, &description);
}

static void visit_references(const struct walk *walk) {
  struct description description = {.type = "references", .detail = "from xuv_loop_ref()"};
  if (atomic_load(&walk->loop->references) > 0)
    visit(walk, (xuv_alive_t){0}, &description);
}

int xuv_walk_alive(uv_loop_t *loop, xuv_alive_cb cb, void *arg) {
  if (!loop || !cb)
    return UV_EINVAL;
  if (!loop_of(loop))
    return 0;
  struct walk walk = {loop_of(loop), cb, arg, memory_allocate_zeroed(1, sizeof *walk.names)};
  visit_handles(&walk);
  visit_requests(&walk);
  visit_queue(&walk, "tasks", walk.loop->tasks.queued);
  visit_queue(&walk, "posts", atomic_load(&walk.loop->posts));
  visit_references(&walk);
  memory_free(walk.names);
  return 0;
}

void alive_format(const xuv_alive_t *alive, char line[ALIVE_LINE_SIZE]) {
  (void)snprintf(line, ALIVE_LINE_SIZE, "%-12s %9.3f s  %s%s%s%s", alive->type,
                 (double)alive->age / 1000, alive->detail,
                 alive->detail[0] && alive->callback[0] ? " " : "", alive->callback[0] ? "-> " : "",
                 alive->callback);
  describe_make_printable(line);
}

static void print_alive(const xuv_alive_t *alive, void *stream) {
  char line[ALIVE_LINE_SIZE];
  alive_format(alive, line);
  (void)fprintf(stream, "%s\n", line);
}

void xuv_print_alive(uv_loop_t *loop, FILE *stream) {
  xuv_walk_alive(loop ? loop : uv_default_loop(), print_alive, stream ? stream : stderr);
}

static void print_handle(uv_handle_t *handle, void *stream) {
  (void)fprintf(stream, "[%c%c-] %-8s %p\n", uv_has_ref(handle) ? 'R' : '-',
                uv_is_active(handle) ? 'A' : '-', uv_handle_type_name(handle->type),
                (void *)handle);
}

static void print_handle_if_active(uv_handle_t *handle, void *stream) {
  if (uv_is_active(handle))
    print_handle(handle, stream);
}

static void print_handles(uv_loop_t *loop, FILE *stream, uv_walk_cb print) {
  if (!loop)
    loop = uv_default_loop();
  if (loop && loop_of(loop))
    uv_walk(loop, print, stream ? stream : stderr);
}

void uv_print_all_handles(uv_loop_t *loop, FILE *stream) {
  print_handles(loop, stream, print_handle);
}

void uv_print_active_handles(uv_loop_t *loop, FILE *stream) {
  print_handles(loop, stream, print_handle_if_active);
}
