/* xuv: libuv's API, and what libuv lacks. Everything beyond uv.h is prefixed xuv_, follows the
 * conventions of uv_*, works on ordinary handles and costs nothing until it is used. */
#ifndef XUV_H
#define XUV_H

#include "uv.h"

#include "xuv/chaos.h"
#include "xuv/connect.h"
#include "xuv/fs.h"
#include "xuv/loop.h"
#include "xuv/observe.h"
#include "xuv/pool.h"
#include "xuv/process.h"
#include "xuv/scope.h"
#include "xuv/simulation.h"
#include "xuv/stream.h"
#include "xuv/tasks.h"
#include "xuv/threads.h"
#include "xuv/time.h"
#include "xuv/udp.h"
#include "xuv/user_stream.h"
#include "xuv/watchdog.h"

#endif
