/* setTimeout, setInterval, setImmediate, process.nextTick and promise jobs. Nothing here orders
 * them: each goes to the matching queue of the loop, which keeps Node.js's order. */

#include "runtime.h"

enum kind {
  TIMEOUT,
  INTERVAL,
  IMMEDIATE,
  TICK
};

/* A function that waits to be called. */
struct call {
  uv_timer_t timer;
  xuv_task_t task;
  enum kind kind;
  uint64_t delay;
  bool running;
  JSValue handle; /* What the script holds. It points here until the call is made or cleared. */
  JSValue function;
  int count;
  JSValue arguments[];
};

static JSContext *engine;
static JSClassID handle_class;
static int ticks_waiting;

static void free_call(uv_handle_t *timer) {
  free(timer->data);
}

static void release(struct call *call) {
  JS_SetOpaque(call->handle, NULL);
  JS_FreeValue(engine, call->handle);
  JS_FreeValue(engine, call->function);
  for (int i = 0; i < call->count; i++)
    JS_FreeValue(engine, call->arguments[i]);
  if (call->kind == TIMEOUT || call->kind == INTERVAL)
    uv_close((uv_handle_t *)&call->timer, free_call);
  else
    free(call);
}

static void make(struct call *call) {
  call->running = true;
  errors_check_result(engine,
                      JS_Call(engine, call->function, JS_UNDEFINED, call->count, call->arguments));
  call->running = false;
}

/* Node.js restarts an interval after its function, so behind any timers which that started. */
static void on_timer(uv_timer_t *timer) {
  struct call *call = timer->data;
  make(call);
  if (call->kind == INTERVAL && JS_GetOpaque(call->handle, handle_class) != NULL)
    MUST(uv_timer_start(timer, on_timer, call->delay, 0));
  else
    release(call);
}

static void on_task(xuv_task_t *task) {
  struct call *call = task->data;
  ticks_waiting -= call->kind == TICK;
  make(call);
  release(call);
}

static void enqueue(uv_loop_t *loop, struct call *call) {
  call->timer.data = call->task.data = call;
  if (call->kind == TICK) {
    ticks_waiting++;
    MUST(xuv_next_tick(loop, &call->task, on_task));
  } else if (call->kind == IMMEDIATE) {
    MUST(xuv_set_immediate(loop, &call->task, on_task));
  } else {
    uv_update_time(loop); /* The script may have been busy for a while. */
    MUST(uv_timer_init(loop, &call->timer));
    MUST(uv_timer_start(&call->timer, on_timer, call->delay, 0));
  }
}

/* QuickJS pads `values` with undefined, up to the length that the function was defined with. */
static JSValue schedule(JSContext *context, JSValue self, int count, JSValue *values, int kind) {
  int first = kind == TIMEOUT || kind == INTERVAL ? 2 : 1;
  double delay = 0;
  (void)self;
  if (!JS_IsFunction(context, values[0]))
    return JS_ThrowTypeError(context, "the callback must be a function");
  if (first == 2 && JS_ToFloat64(context, &delay, values[1]) < 0)
    return JS_EXCEPTION;
  JSValue handle = JS_NewObjectClass(context, (int)handle_class);
  if (JS_IsException(handle))
    return handle;

  count = count > first ? count - first : 0;
  struct call *call = allocate(sizeof *call + (size_t)count * sizeof *values);
  call->kind = (enum kind)kind;
  call->delay = delay >= 1 && delay <= INT32_MAX ? (uint64_t)delay : 1; /* As in Node.js. */
  call->handle = handle;
  call->function = JS_DupValue(context, values[0]);
  call->count = count;
  for (int i = 0; i < count; i++)
    call->arguments[i] = JS_DupValue(context, values[first + i]);
  JS_SetOpaque(handle, call);
  enqueue(JS_GetContextOpaque(context), call);
  return kind == TICK ? JS_UNDEFINED : JS_DupValue(context, handle);
}

static JSValue clear(JSContext *context, JSValue self, int count, JSValue *values, int kind) {
  struct call *call = JS_GetOpaque(values[0], handle_class);
  (void)context, (void)self, (void)count;
  if (call == NULL || (call->kind == IMMEDIATE) != (kind == IMMEDIATE))
    return JS_UNDEFINED;
  JS_SetOpaque(call->handle, NULL);
  if (call->running) /* It is released when it returns. */
    return JS_UNDEFINED;
  if (call->kind == IMMEDIATE)
    MUST(xuv_task_cancel(&call->task));
  release(call);
  return JS_UNDEFINED;
}

/* The loop calls this whenever it has run its ticks, and again if the jobs queue more of them. */
static void run_promise_jobs(uv_loop_t *loop, void *runtime) {
  JSContext *context;
  int ran;
  (void)loop;
  while ((ran = JS_ExecutePendingJob(runtime, &context)) != 0)
    if (ran < 0)
      errors_check_result(context, JS_EXCEPTION);
  if (ticks_waiting == 0)
    errors_check_rejections(engine);
}

static void define(JSValue object, const char *name, JSCFunctionMagic *function, enum kind kind) {
  JS_SetPropertyStr(engine, object, name,
                    JS_NewCFunctionMagic(engine, function, name, 2, JS_CFUNC_generic_magic, kind));
}

void scheduling_install(JSContext *context, uv_loop_t *loop, JSValue global, JSValue process) {
  JSRuntime *runtime = JS_GetRuntime(context);
  engine = context;
  JS_SetContextOpaque(context, loop);
  JS_NewClass(runtime, JS_NewClassID(&handle_class), &(JSClassDef){.class_name = "Timeout"});
  JS_SetClassProto(context, handle_class, JS_NewObject(context));
  define(global, "setTimeout", schedule, TIMEOUT);
  define(global, "setInterval", schedule, INTERVAL);
  define(global, "setImmediate", schedule, IMMEDIATE);
  define(process, "nextTick", schedule, TICK);
  define(global, "clearTimeout", clear, TIMEOUT);
  define(global, "clearInterval", clear, INTERVAL);
  define(global, "clearImmediate", clear, IMMEDIATE);
  xuv_set_drain_hook(loop, run_promise_jobs, runtime);
}
