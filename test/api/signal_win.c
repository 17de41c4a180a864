/* Signals that come from the Windows console. */
#include "console_win.h"
#include "events.h"

static uv_signal_t first = {.data = "first"};
static uv_signal_t second = {.data = "second"};
static HANDLE passed_on;

static void note_signal(uv_signal_t *handle, int signum) {
  note_status(handle->data, "signal", signum);
}

static void watch(uv_loop_t *loop, uv_signal_t *handle, int signum) {
  EXPECT_OK(uv_signal_init(loop, handle));
  EXPECT_OK(uv_signal_start(handle, note_signal, signum));
}

static BOOL WINAPI stand_in_for_the_default(DWORD event) {
  (void)event;
  return SetEvent(passed_on);
}

/* The system reports an event by starting a thread at this function. */
static HANDLE imitate(uintptr_t event) {
  void (*routine)(void) =
      (void (*)(void))GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "CtrlRoutine");
  EXPECT(routine);
  return CreateThread(NULL, 0, (LPTHREAD_START_ROUTINE)routine, (void *)event, 0, NULL);
}

TEST(ctrl_c_is_sigint_for_every_handle) {
  enter_new_console();
  watch(loop, &first, SIGINT);
  watch(loop, &second, SIGINT);
  EXPECT(GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0));
  AWAIT_NOTES(loop, "first:signal:2 second:signal:2");
  EXPECT(GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0));
  AWAIT_NOTES(loop, "first:signal:2 second:signal:2");
  close_all(loop);
}

TEST(ctrl_break_is_sigbreak) {
  enter_new_console();
  watch(loop, &first, SIGINT);
  watch(loop, &second, SIGBREAK);
  if (under_wine()) /* which cannot generate this event */
    imitate(CTRL_BREAK_EVENT);
  else
    EXPECT(GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, 0));
  AWAIT_NOTES(loop, "second:signal:21");
  close_all(loop);
}

TEST(an_event_that_nothing_watches_any_more_is_passed_on) {
  enter_new_console();
  passed_on = CreateEventW(NULL, TRUE, FALSE, NULL);
  EXPECT(SetConsoleCtrlHandler(stand_in_for_the_default, TRUE));
  EXPECT_OK(uv_signal_init(loop, &first));
  EXPECT_OK(uv_signal_start_oneshot(&first, note_signal, SIGINT));
  EXPECT(GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0));
  AWAIT_NOTES(loop, "first:signal:2");
  EXPECT_EQ(WaitForSingleObject(passed_on, 0), WAIT_TIMEOUT);
  EXPECT(GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0));
  EXPECT_EQ(WaitForSingleObject(passed_on, INFINITE), WAIT_OBJECT_0);
  close_all(loop);
}

TEST(closing_the_console_is_sighup_and_leaves_time_to_act) {
  enter_new_console();
  watch(loop, &first, SIGHUP);
  HANDLE thread = imitate(CTRL_CLOSE_EVENT);
  AWAIT_NOTES(loop, "first:signal:1");
  close_all(loop);
  EXPECT_EQ(WaitForSingleObject(thread, 50), WAIT_TIMEOUT);
}

TEST(a_resize_is_sigwinch_even_if_nothing_reads_the_console) {
  struct test_console console = enter_new_console();
  watch(loop, &first, SIGWINCH);
  settle(loop);
  EXPECT_NOTES("");
  resize_console(console);
  AWAIT_NOTES(loop, "first:signal:28");
  EXPECT_OK(uv_signal_stop(&first));
  EXPECT_OK(uv_signal_start(&first, note_signal, SIGWINCH));
  resize_console(console);
  AWAIT_NOTES(loop, "first:signal:28");
  close_all(loop);
}

TEST(any_signal_can_be_watched_without_a_console) {
  static const int signals[] = {SIGINT, SIGBREAK, SIGHUP, SIGWINCH, SIGTERM, SIGKILL, SIGSEGV};
  FreeConsole();
  EXPECT_OK(uv_signal_init(loop, &first));
  for (size_t i = 0; i < COUNT_OF(signals); i++)
    EXPECT_OK(uv_signal_start(&first, note_signal, signals[i]));
  EXPECT_ERROR(uv_signal_start(&first, note_signal, NSIG), UV_EINVAL);
  close_all(loop);
}
