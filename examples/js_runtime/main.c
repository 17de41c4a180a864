/* Runs a script, with console.log, and then the loop until nothing is left to do. */

#include "runtime.h"

static JSValue console_log(JSContext *context, JSValue self, int count, JSValue *values) {
  (void)self;
  for (int i = 0; i < count; i++) {
    const char *text = JS_ToCString(context, values[i]);
    if (text == NULL)
      return JS_EXCEPTION;
    printf("%s%s", i > 0 ? " " : "", text);
    JS_FreeCString(context, text);
  }
  putchar('\n');
  fflush(stdout);
  return JS_UNDEFINED;
}

static void define_globals(JSContext *context, uv_loop_t *loop) {
  static const char prelude[] = "globalThis.queueMicrotask = (job) => {"
                                "  Promise.resolve().then(() => { job(); });"
                                "};";
  JSValue global = JS_GetGlobalObject(context);
  JSValue console = JS_NewObject(context);
  JSValue process = JS_NewObject(context);
  scheduling_install(context, loop, global, process);
  JS_SetPropertyStr(context, console, "log", JS_NewCFunction(context, console_log, "log", 0));
  JS_SetPropertyStr(context, global, "console", console);
  JS_SetPropertyStr(context, global, "process", process);
  JS_FreeValue(context, global);
  errors_check_result(context, JS_Eval(context, prelude, strlen(prelude), "prelude", 0));
}

static int result_of(uv_fs_t *request, int result, const char *path) {
  uv_fs_req_cleanup(request);
  return must(result, path);
}

/* With no callback, a file request is done when it returns. The caller frees the text. */
static char *read_script(const char *path, size_t *size) {
  uv_fs_t request;
  uv_file file =
      result_of(&request, uv_fs_open(NULL, &request, path, UV_FS_O_RDONLY, 0, NULL), path);
  char *text = NULL;
  *size = 0;
  for (int count = 1; count > 0; *size += (size_t)count) {
    enum {
      STEP = 64 * 1024
    };
    char *larger = realloc(text, *size + STEP);
    must(larger == NULL ? UV_ENOMEM : 0, path);
    text = larger;
    uv_buf_t buffer = uv_buf_init(text + *size, STEP);
    count = result_of(&request, uv_fs_read(NULL, &request, file, &buffer, 1, -1, NULL), path);
  }
  text[*size] = '\0';
  result_of(&request, uv_fs_close(NULL, &request, file, NULL), path);
  return text;
}

int main(int argc, char **argv) {
  if (argc != 2)
    return usage("js_runtime SCRIPT.js");
  uv_loop_t *loop = uv_default_loop();
  JSRuntime *runtime = JS_NewRuntime();
  JSContext *context = runtime != NULL ? JS_NewContext(runtime) : NULL;
  must(context == NULL ? UV_ENOMEM : 0, "QuickJS");
  errors_install(context);
  define_globals(context, loop);

  size_t size;
  char *script = read_script(argv[1], &size);
  errors_check_result(context, JS_Eval(context, script, size, argv[1], JS_EVAL_TYPE_GLOBAL));
  free(script);
  uv_run(loop, UV_RUN_DEFAULT);

  MUST(uv_loop_close(loop));
  JS_FreeContext(context);
  JS_FreeRuntime(runtime);
  return 0;
}
