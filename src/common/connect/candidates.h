/* The addresses that a connect by name may try, in the order of RFC 8305. Each family has its own
 * lookup, so that a name server that ignores one does not delay the other. */
#ifndef XUV_CONNECT_CANDIDATES_H
#define XUV_CONNECT_CANDIDATES_H

#include "base/base.h"
#include "xuv/connect.h"

struct candidates;

/* Starts the system's lookups, if `options` has no resolver. `on_answer` is called from the loop as
 * each lookup ends. Gives UV_EINVAL for a service that is empty or a number that is no port, or
 * else an error of uv_getaddrinfo(). */
int candidates_find(uv_loop_t *loop, const char *host, const char *service,
                    const xuv_connect_options_t *options, void (*on_answer)(void *owner),
                    void *owner, struct candidates **result);

/* Asks the resolver of the same `options`, which may do anything that a user may. */
void candidates_ask(struct candidates *candidates, const char *host, const char *service,
                    const xuv_connect_options_t *options);

/* Takes an address, or gives NULL if there is none now. The families take turns, IPv6 first. */
const struct sockaddr *candidates_take(struct candidates *candidates);

/* Whether the lookup of `family` is still running. AF_UNSPEC stands for either. */
bool candidates_are_pending(const struct candidates *candidates, int family);

/* Why there was no address at all. */
int candidates_error(const struct candidates *candidates);

/* Ends the callbacks. The memory is freed once the lookups that have begun are over. */
void candidates_release(struct candidates *candidates);

#endif
