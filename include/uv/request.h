/* Requests: single operations that end in one callback. */
#ifndef UV_REQUEST_H
#define UV_REQUEST_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Applies `XX(TYPE, name)` to every kind of request. */
#define UV_REQ_TYPE_MAP(XX)                                                                        \
  XX(REQ, req)                                                                                     \
  XX(CONNECT, connect)                                                                             \
  XX(WRITE, write)                                                                                 \
  XX(SHUTDOWN, shutdown)                                                                           \
  XX(UDP_SEND, udp_send)                                                                           \
  XX(FS, fs)                                                                                       \
  XX(WORK, work)                                                                                   \
  XX(GETADDRINFO, getaddrinfo)                                                                     \
  XX(GETNAMEINFO, getnameinfo)                                                                     \
  XX(RANDOM, random)

/** The kinds of request. */
typedef enum {
  UV_UNKNOWN_REQ = 0,
#define UV__ENUMERATE(type, name) UV_##type,
  UV_REQ_TYPE_MAP(UV__ENUMERATE)
#undef UV__ENUMERATE
  UV__SYSTEM_REQ_TYPES UV_REQ_TYPE_MAX
} uv_req_type;

/** The fields that every request starts with. `data` is yours, `type` is read-only. */
#define UV_REQ_FIELDS                                                                              \
  void *data;                                                                                      \
  UV__REQ_EXTRA                                                                                    \
  uv_req_type type;                                                                                \
  void *reserved[6];                                                                               \
  UV__REQ_TAIL

/** Any request can be cast to this. The caller keeps a request in place until its callback,
 *  which runs exactly once if the call that started it succeeded, and otherwise never. */
struct uv_req_s {
  UV_REQ_FIELDS
};

/** Withdraws a file, DNS, random or work request that has not begun. Its callback still runs,
 *  with UV_ECANCELED (UV_EAI_CANCELED for DNS).
 *
 *  As in libuv 1.53 it also ends a write, even one that is partly sent: see uv_write_nwritten().
 *  Later writes go on. A write that the OS has finished meanwhile keeps its own result.
 *  @return 0, UV_EBUSY if it has begun or a write has called back, or UV_EINVAL for other kinds. */
UV_EXTERN int uv_cancel(uv_req_t *req);

/** The size of a kind of request, or (size_t)-1 if there is no such kind. */
UV_EXTERN size_t uv_req_size(uv_req_type type);

/** The name of a kind of request, such as "write", or NULL if there is no such kind. */
UV_EXTERN const char *uv_req_type_name(uv_req_type type);

/** Reads `req->type`. */
UV_EXTERN uv_req_type uv_req_get_type(const uv_req_t *req);

/** Reads `req->data`. */
UV_EXTERN void *uv_req_get_data(const uv_req_t *req);

/** Sets `req->data`. */
UV_EXTERN void uv_req_set_data(uv_req_t *req, void *data);

#ifdef __cplusplus
}
#endif

#endif
