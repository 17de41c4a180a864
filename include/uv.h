/* The API of libuv 1.52, as xuv provides it. Include this header; each topic is documented in its
 * own header under uv/. These rules hold throughout:
 *
 * - A function that can fail returns a negative UV_E* code (uv/error.h).
 * - You allocate every loop, handle and request, and keep it in place while it is in use.
 * - A callback runs on its loop's thread, from uv_run(), never inside the call that asked for it.
 * - Only its own thread may touch a loop, a handle or a request, unless a function says otherwise.
 * - A function that "copies out" text takes `buffer` with its room in `*size`. On success the text
 *   ends in a NUL and `*size` is its length; on UV_ENOBUFS `*size` is the room needed, with NUL.
 * - Fields named `reserved` belong to the library. */
#ifndef UV_H
#define UV_H

#include "uv/address.h"
#include "uv/async.h"
#include "uv/clock.h"
#include "uv/dl.h"
#include "uv/dns.h"
#include "uv/error.h"
#include "uv/fs.h"
#include "uv/handle.h"
#include "uv/hooks.h"
#include "uv/library.h"
#include "uv/loop.h"
#include "uv/os.h"
#include "uv/pipe.h"
#include "uv/poll.h"
#include "uv/process.h"
#include "uv/request.h"
#include "uv/signal.h"
#include "uv/stream.h"
#include "uv/sync.h"
#include "uv/system.h"
#include "uv/tcp.h"
#include "uv/thread.h"
#include "uv/timer.h"
#include "uv/tty.h"
#include "uv/udp.h"
#include "uv/unicode.h"
#include "uv/version.h"
#include "uv/watch.h"
#include "uv/work.h"

#define UV__MEMBER(type, name) uv_##name##_t name;

/** Room for any handle. */
union uv_any_handle {
  UV_HANDLE_TYPE_MAP(UV__MEMBER)
};

/** Room for any request. */
union uv_any_req {
  UV_REQ_TYPE_MAP(UV__MEMBER)
};

#undef UV__MEMBER

#endif
