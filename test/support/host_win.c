/* The harness's needs, on Windows. */
#include "host.h"
#include "test.h"

#include <process.h>
#include <wchar.h>

bool host_find_program(const char *name, char path[HOST_PATH_SIZE]) {
  (void)name;
  return GetModuleFileNameA(NULL, path, HOST_PATH_SIZE) != 0;
}

bool host_make_folder(char path[HOST_PATH_SIZE]) {
  DWORD length = GetTempPathA(MAX_PATH, path);
  for (unsigned attempt = 0; length != 0 && attempt < 1000; attempt++) {
    (void)snprintf(path + length, HOST_PATH_SIZE - length, "xuv-test-%lu-%u", GetCurrentProcessId(),
                   attempt);
    if (CreateDirectoryA(path, NULL))
      return true;
  }
  return false;
}

bool host_enter_folder(const char *path) {
  return SetCurrentDirectoryA(path);
}

/* `path` has room for HOST_PATH_SIZE characters, and is as it was on return. */
static void remove_tree(WCHAR *path) { /* NOLINT(misc-no-recursion) */
  size_t length = wcslen(path);
  WIN32_FIND_DATAW entry;
  SetFileAttributesW(path, FILE_ATTRIBUTE_NORMAL);
  if (DeleteFileW(path) || RemoveDirectoryW(path) || length + MAX_PATH + 2 > HOST_PATH_SIZE)
    return;
  wcscpy(path + length, L"\\*");
  HANDLE search = FindFirstFileW(path, &entry);
  if (search != INVALID_HANDLE_VALUE) {
    do {
      wcscpy(path + length + 1, entry.cFileName);
      if (wcscmp(entry.cFileName, L".") != 0 && wcscmp(entry.cFileName, L"..") != 0)
        remove_tree(path);
    } while (FindNextFileW(search, &entry));
    FindClose(search);
  }
  path[length] = 0;
  RemoveDirectoryW(path);
}

void host_remove_folder(const char *path) {
  WCHAR wide[HOST_PATH_SIZE] = L"\\\\?\\";
  if (MultiByteToWideChar(CP_ACP, 0, path, -1, wide + 4, HOST_PATH_SIZE - 4))
    remove_tree(wide);
}

void *host_shared_memory(size_t size) {
  return calloc(1, size);
}

static DWORD WINAPI watch(void *timeout) {
  Sleep((DWORD)(uintptr_t)timeout * 1000);
  FAIL("the test timed out");
}

void host_prepare_process(int timeout) {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  CloseHandle(CreateThread(NULL, 0, watch, (void *)(uintptr_t)timeout, 0, NULL));
}

int host_run_alone(const char *program, const char *name) {
  return (int)_spawnl(_P_WAIT, program, "test", name, (char *)NULL);
}

bool on_windows(void) {
  return true;
}

bool under_wine(void) {
  return GetProcAddress(GetModuleHandleA("ntdll.dll"), "wine_get_version") != NULL;
}

bool as_root(void) {
  return false;
}
