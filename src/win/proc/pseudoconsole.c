/* ConPTY: a console without a window, whose keys and screen are two pipes of escape sequences. */
#include "proc/pseudoconsole.h"

#include "fs/file.h"
#include "pipe/pipe.h"

typedef HRESULT(WINAPI *create_function)(COORD, HANDLE, HANDLE, DWORD, HPCON *);
typedef HRESULT(WINAPI *resize_function)(HPCON, COORD);
typedef void(WINAPI *close_function)(HPCON);

struct pseudoconsole {
  HPCON console;
  HANDLE input; /* a copy of our end: the console would hang up as soon as the user closed theirs */
  HANDLE process;
  PTP_WAIT waiter;
  PTP_WORK closer;
};

/* Linking to these would keep the library from loading on a Windows that lacks them. */
static any_function system_function(const char *name) {
  return (any_function)GetProcAddress(GetModuleHandleW(L"kernel32.dll"), name);
}

static int outcome(HRESULT result) {
  if (SUCCEEDED(result))
    return 0;
  if (HRESULT_FACILITY(result) == FACILITY_WIN32)
    return uv_translate_sys_error(HRESULT_CODE(result));
  return result == E_NOTIMPL ? UV_ENOTSUP : UV_UNKNOWN;
}

static COORD size_of(int columns, int rows) {
  return (COORD){(SHORT)columns, (SHORT)rows};
}

static void destroy(struct pseudoconsole *terminal) {
  if (terminal->input)
    CloseHandle(terminal->input);
  if (terminal->process)
    CloseHandle(terminal->process);
  if (terminal->waiter)
    CloseThreadpoolWait(terminal->waiter);
  if (terminal->closer)
    CloseThreadpoolWork(terminal->closer);
  memory_free(terminal);
}

/* Closing can block until the output has been read, so it is never done on the loop's thread. */
static void CALLBACK close_now(PTP_CALLBACK_INSTANCE instance, void *terminal, PTP_WORK work) {
  HPCON console = pseudoconsole_handle(terminal);
  (void)work;
  destroy(terminal);
  CallbackMayRunLong(instance);
  ((close_function)system_function("ClosePseudoConsole"))(console);
}

static void CALLBACK on_process_end(PTP_CALLBACK_INSTANCE instance, void *terminal, PTP_WAIT wait,
                                    TP_WAIT_RESULT result) {
  (void)wait, (void)result;
  close_now(instance, terminal, NULL);
}

static int create(struct pseudoconsole *terminal, const xuv_pty_options_t *pty) {
  create_function create_console = (create_function)system_function("CreatePseudoConsole");
  if (!create_console)
    return UV_ENOTSUP;
  HANDLE self = GetCurrentProcess();
  HANDLE ours;
  HANDLE keys;
  HANDLE screen;
  int error = winpipe_open_for_child(pty->input, UV_READABLE_PIPE, &keys);
  if (error)
    return error;
  error = uv_fileno((uv_handle_t *)pty->input, &ours);
  if (!error)
    error = file_outcome(DuplicateHandle(self, ours, self, &terminal->input, 0, FALSE, 0));
  if (!error)
    error = winpipe_open_for_child(pty->output, UV_WRITABLE_PIPE, &screen);
  if (!error) {
    COORD size = size_of(pty->columns, pty->rows);
    error = outcome(create_console(size, keys, screen, 0, &terminal->console));
    CloseHandle(screen);
  }
  CloseHandle(keys);
  return error;
}

int pseudoconsole_open(const xuv_pty_options_t *pty, struct pseudoconsole **result) {
  struct pseudoconsole *terminal = memory_allocate_zeroed(1, sizeof *terminal);
  if (!terminal)
    return UV_ENOMEM;
  terminal->waiter = CreateThreadpoolWait(on_process_end, terminal, NULL);
  terminal->closer = CreateThreadpoolWork(close_now, terminal, NULL);
  int error = terminal->waiter && terminal->closer ? create(terminal, pty) : UV_ENOMEM;
  if (error)
    destroy(terminal);
  else
    *result = terminal;
  return error;
}

HPCON pseudoconsole_handle(const struct pseudoconsole *terminal) {
  return terminal->console;
}

int pseudoconsole_resize(struct pseudoconsole *terminal, int columns, int rows) {
  resize_function resize = (resize_function)system_function("ResizePseudoConsole");
  return outcome(resize(terminal->console, size_of(columns, rows)));
}

void pseudoconsole_close_after(struct pseudoconsole *terminal, HANDLE process) {
  CloseHandle(terminal->input);
  terminal->input = NULL;
  terminal->process = process;
  if (process)
    SetThreadpoolWait(terminal->waiter, process, NULL);
  else
    SubmitThreadpoolWork(terminal->closer);
}
