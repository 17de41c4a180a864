/* What every Windows file needs: the system's headers, its errors and its wide strings. */
#ifndef XUV_WIN_H
#define XUV_WIN_H

#include <uv.h>

#include <windows.h>
#include <winsock2.h>
#include <winternl.h>
#include <ws2tcpip.h>

/* Errors. uv_translate_sys_error maps a Win32 or Winsock code to UV_E*. */

/* The calling thread's last Win32 or Winsock error as UV_E*. Never 0. */
int win_last_error(void);

/* An NTSTATUS as UV_E*; 0 for STATUS_SUCCESS. */
int win_status_error(NTSTATUS status);

/* Turns off the system's error dialogs and keeps the library loaded. Call it before touching a
 * path, and before giving Windows a function of ours to call later. Thread-safe. */
void runtime_prepare(void);

/* Starts Winsock, once for the process. Call it before any socket or resolver function.
 * Returns 0 or UV_E*. Thread-safe. */
int winsock_start(void);

/* Strings. Ours are WTF-8, so that a name with a lone surrogate survives the round trip.
 * Each function returns 0 or UV_E*. A `length` counts WCHARs; -1 means up to the terminator. */

/* Allocates `*wide`, a terminated copy of `text`, for memory_free. UV_EINVAL if it is malformed.
 * `*wide` is NULL after a failure. */
int wide_from_text(const char *text, WCHAR **wide);

/* Allocates `*text`, a terminated copy of `wide`, for memory_free. NULL after a failure. */
int wide_to_text(const WCHAR *wide, ssize_t length, char **text);

/* Copies `wide` into a user's buffer of `*size` bytes, and sets `*size` to the text's length.
 * If it does not fit, gives UV_ENOBUFS and sets `*size` to the size needed, terminator included. */
int wide_reply(const WCHAR *wide, ssize_t length, char *buffer, size_t *size);

/* A FILETIME counts these ticks, from 1601 if it is a date. */
#define TICKS_PER_SECOND INT64_C(10000000)
#define TICKS_BEFORE_1970 (INT64_C(11644473600) * TICKS_PER_SECOND)
#define NS_PER_TICK 100

static inline uint64_t ticks_of(FILETIME time) {
  return (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

/* Native calls that have no Win32 equal, and that the SDK's winternl.h leaves out. It does declare
 * NtCreateFile, NtDeviceIoControlFile, NtQueryInformationProcess and NtQuerySystemInformation. */

extern NTSTATUS NTAPI NtQueryInformationFile(HANDLE file, IO_STATUS_BLOCK *status, void *answer,
                                             ULONG size, FILE_INFORMATION_CLASS kind);
extern NTSTATUS NTAPI NtSetInformationFile(HANDLE file, IO_STATUS_BLOCK *status, void *value,
                                           ULONG size, FILE_INFORMATION_CLASS kind);
extern NTSTATUS NTAPI NtQueryVolumeInformationFile(HANDLE file, IO_STATUS_BLOCK *status,
                                                   void *answer, ULONG size, unsigned kind);
extern NTSTATUS NTAPI RtlGetVersion(OSVERSIONINFOW *version);

/* RtlGenRandom(), whose header in the SDK cannot be included beside winternl.h. */
extern BOOLEAN NTAPI SystemFunction036(void *buffer, ULONG size);

#endif
