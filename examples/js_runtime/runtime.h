/* The parts of a small JavaScript runtime: QuickJS for the language, and xuv for when things run.
 */

#ifndef JS_RUNTIME_RUNTIME_H
#define JS_RUNTIME_RUNTIME_H

#include "../example.h"

#include <quickjs.h>
#include <xuv.h>

/* scheduling.c: defines the timers, immediates and ticks, and has `loop` run promise jobs. */
void scheduling_install(JSContext *context, uv_loop_t *loop, JSValue global, JSValue process);

/* errors.c: as in Node.js, an error that nothing catches ends the program with status 1. */
void errors_install(JSContext *context);
/* Frees the result of a call into JavaScript, or exits if it threw. */
void errors_check_result(JSContext *context, JSValue result);
/* Exits if a rejected promise still has no handler. */
void errors_check_rejections(JSContext *context);

#endif
