/* What uvloop's Cython source expects of its own small C headers, which its package leaves out. */
#ifndef UVLOOP_GLUE_H
#define UVLOOP_GLUE_H

#include <Python.h>
#include <stddef.h>
#include <sys/epoll.h>
#include <sys/un.h>

#define UVLOOP_DEBUG 0
#define PLATFORM_IS_APPLE 0
#define PLATFORM_IS_LINUX 1

#define Context_CopyCurrent PyContext_CopyCurrent
#define Context_Enter PyContext_Enter
#define Context_Exit PyContext_Exit
#define MakeUnixSockPyAddr(address) PyUnicode_DecodeFSDefault((address)->sun_path)

typedef void (*OnForkHandler)(void);
static OnForkHandler fork_handler;
static uint64_t MAIN_THREAD_ID;
static int8_t MAIN_THREAD_ID_SET;

#define setForkHandler(handler) (fork_handler = (handler))
#define resetForkHandler() (fork_handler = NULL)
#define setMainThreadID(id) (MAIN_THREAD_ID = (id), MAIN_THREAD_ID_SET = 1)

static void handleAtFork(void) {
  MAIN_THREAD_ID_SET = 0;
  if (fork_handler)
    fork_handler();
}

#endif
