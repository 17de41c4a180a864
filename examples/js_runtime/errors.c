/* Uncaught exceptions and unhandled rejections. */

#include "runtime.h"

/* A rejected promise that may yet get a handler before the queues are empty. */
struct rejection {
  struct rejection *next;
  JSValue promise;
};

static struct rejection *rejections;

static void print_value(JSContext *context, JSValue value) {
  const char *text = JS_ToCString(context, value);
  fprintf(stderr, "%s\n", text != NULL ? text : "?");
  JS_FreeCString(context, text);
}

static void exit_with(JSContext *context, JSValue error) {
  fputs("Uncaught ", stderr);
  print_value(context, error);
  if (JS_IsError(context, error))
    print_value(context, JS_GetPropertyStr(context, error, "stack"));
  exit(1);
}

void errors_check_result(JSContext *context, JSValue result) {
  if (JS_IsException(result))
    exit_with(context, JS_GetException(context));
  JS_FreeValue(context, result);
}

void errors_check_rejections(JSContext *context) {
  if (rejections != NULL)
    exit_with(context, JS_PromiseResult(context, rejections->promise));
}

static void track(JSContext *context, JSValue promise, JSValue reason, JS_BOOL handled,
                  void *data) {
  struct rejection **link = &rejections;
  (void)reason, (void)data;
  while (*link != NULL && !JS_SameValue(context, (*link)->promise, promise))
    link = &(*link)->next;
  struct rejection *found = *link;
  if (found == NULL && !handled) {
    *link = allocate(sizeof **link);
    (*link)->promise = JS_DupValue(context, promise);
  } else if (found != NULL && handled) {
    *link = found->next;
    JS_FreeValue(context, found->promise);
    free(found);
  }
}

void errors_install(JSContext *context) {
  JS_SetHostPromiseRejectionTracker(JS_GetRuntime(context), track, NULL);
}
