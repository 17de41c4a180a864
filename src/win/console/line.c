/* Reading a line, and cancelling the read. CancelIoEx() would free our thread but not the console,
 * which would go on to consume the next line. So the read is told to end at a certain control
 * character too, and we type that. Unlike Enter, it leaves the screen as it is. */
#include "console/line.h"

#include "base/memory.h"
#include "console/console.h"
#include "seam/thread.h"

enum {
  INTERRUPTION = 0x1E, /* Ctrl-^ */
  NO_SUCH_SCAN_CODE = 0xFFFE,
  INTERRUPT_TIMEOUT_MS = 500,
  STACK_SIZE = 64 * 1024,
};

struct line_read {
  HANDLE input;
  uv_thread_t thread;
  struct loop *loop;
  struct mail *mail;
  atomic_bool is_over; /* by the thread finishing or by a release, whichever is first */
  bool interrupted;
  int status;
  size_t count;
  WCHAR units[LINE_MAX_UNITS];
};

static void destroy(struct line_read *read) {
  CloseHandle(read->input);
  memory_free(read);
}

/* Ctrl-C ends a read too, with no text. */
static void read_line(void *argument) {
  struct line_read *read = argument;
  CONSOLE_READCONSOLE_CONTROL control = {.nLength = sizeof control,
                                         .dwCtrlWakeupMask = 1UL << INTERRUPTION};
  DWORD count = 0;
  if (!ReadConsoleW(read->input, read->units, LINE_MAX_UNITS, &count, &control)) {
    read->status = GetLastError() == ERROR_OPERATION_ABORTED ? 0 : win_last_error();
    count = 0;
  }
  for (DWORD i = 0; i < count; i++)
    if (read->units[i] != INTERRUPTION)
      read->units[read->count++] = read->units[i];
  if (atomic_exchange(&read->is_over, true))
    destroy(read);
  else
    mail_send(read->loop, read->mail);
}

int line_read_start(struct loop *loop, struct mail *mail, struct line_read **result) {
  struct line_read *read = memory_allocate_zeroed(1, sizeof *read);
  if (!read)
    return UV_ENOMEM;
  read->loop = loop;
  read->mail = mail;
  read->input = console_open_device(L"CONIN$");
  if (read->input == INVALID_HANDLE_VALUE) {
    int error = win_last_error();
    memory_free(read);
    return error;
  }
  int error = thread_start(&read->thread, STACK_SIZE, read_line, read);
  if (error)
    destroy(read);
  else
    *result = read;
  return error == UV_EAGAIN ? UV_ENOMEM : error; /* to a stream, EAGAIN is no failure */
}

bool line_is_interruption(const KEY_EVENT_RECORD *key) {
  return key->uChar.UnicodeChar == INTERRUPTION && key->wVirtualScanCode == NO_SUCH_SCAN_CODE;
}

/* Waits, since the caller may be about to change the mode or hand the console to a child; but not
 * for ever, since another reader of the console may get the key. */
void line_read_interrupt(struct line_read *read) {
  INPUT_RECORD record = {.EventType = KEY_EVENT,
                         .Event.KeyEvent = {.bKeyDown = TRUE,
                                            .wRepeatCount = 1,
                                            .wVirtualScanCode = NO_SUCH_SCAN_CODE,
                                            .uChar.UnicodeChar = INTERRUPTION}};
  DWORD count;
  if (read->is_over || read->interrupted || !WriteConsoleInputW(read->input, &record, 1, &count))
    return;
  read->interrupted = true;
  if (WaitForSingleObject(read->thread, INTERRUPT_TIMEOUT_MS) != WAIT_OBJECT_0)
    return;
  /* If Enter came first, the key is still there. */
  if (PeekConsoleInputW(read->input, &record, 1, &count) && count == 1 &&
      record.EventType == KEY_EVENT && line_is_interruption(&record.Event.KeyEvent))
    ReadConsoleInputW(read->input, &record, 1, &count);
}

int line_read_result(const struct line_read *read, const WCHAR **units, size_t *count) {
  *units = read->units;
  *count = read->count;
  return read->status;
}

void line_read_release(struct line_read *read) {
  uv_thread_t thread = read->thread;
  if (atomic_exchange(&read->is_over, true)) {
    (void)uv_thread_join(&thread);
    destroy(read);
  } else {
    (void)uv_thread_detach(&thread);
  }
}
