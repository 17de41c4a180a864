/* A console of the test's own. */
#include "console_win.h"

static HANDLE open_device(const WCHAR *name) {
  HANDLE handle = CreateFileW(name, GENERIC_READ | GENERIC_WRITE,
                              FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
  EXPECT(handle != INVALID_HANDLE_VALUE);
  return handle;
}

CHILD(hold_a_console) {
  Sleep(60000);
  return 1;
}

/* AllocConsole() would need a window, so a child makes the console and we take it over. */
struct test_console enter_new_console(void) {
  char line[] = "holder --child hold_a_console";
  STARTUPINFOA startup = {.cb = sizeof startup};
  PROCESS_INFORMATION holder;
  FreeConsole();
  EXPECT(CreateProcessA(test_program(), line, NULL, NULL, FALSE, CREATE_NO_WINDOW, NULL, "\\",
                        &startup, &holder));
  while (!AttachConsole(holder.dwProcessId))
    EXPECT_EQ(WaitForSingleObject(holder.hProcess, 10), WAIT_TIMEOUT);
  EXPECT(TerminateProcess(holder.hProcess, 0));
  WaitForSingleObject(holder.hProcess, INFINITE);
  EXPECT(SetConsoleCtrlHandler(NULL, FALSE)); /* ignoring Ctrl-C is inherited */
  return (struct test_console){open_device(L"CONIN$"), open_device(L"CONOUT$")};
}

int resize_console(struct test_console console) {
  CONSOLE_SCREEN_BUFFER_INFO info;
  EXPECT(GetConsoleScreenBufferInfo(console.screen, &info));
  info.dwSize.X += 7;
  EXPECT(SetConsoleScreenBufferSize(console.screen, info.dwSize));
  return info.dwSize.X;
}
