/* Handles, requests and functions in words. */
#ifndef XUV_OBSERVE_DESCRIBE_H
#define XUV_OBSERVE_DESCRIBE_H

#include "loop/loop.h"

enum {
  NAME_SIZE = 160,
  NAMES_KEPT = 128,
  ALIVE_LINE_SIZE = DETAIL_SIZE + 2 * NAME_SIZE,
};

/* On the loop's thread. The handle is active or closing; the request is in flight. */
void describe_handle(const uv_handle_t *handle, struct description *description);
void describe_request(const struct loop *loop, const uv_req_t *request,
                      struct description *description);

/* Adds the socket, pipe or file behind a handle of any kind, if it has one. */
void describe_object(const void *handle, struct description *description);

/* Replaces the control characters in `text`, so that it is one harmless line. */
void describe_make_printable(char *text);

/* A line of xuv_print_alive(), without its newline. */
void alive_format(const xuv_alive_t *alive, char line[ALIVE_LINE_SIZE]);

/* The names of functions seen before, for looking one up is slow. All zero is empty. */
struct name_cache {
  any_function functions[NAMES_KEPT];
  char texts[NAMES_KEPT][NAME_SIZE];
};

/* The result lasts until the next call. It is "" for NULL. */
const char *name_cache_find(struct name_cache *cache, any_function function);

#endif
