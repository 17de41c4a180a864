/* Each import of the table is replaced by a wrapper. Every argument and result of theirs is a word,
 * and on 64-bit Windows the caller owns the stack, so one that passes words on serves for all. */
#include "sweep.h"

#include "imports_win.h"

enum {
  SHORTAGE_LENGTH = 6,
  SPINNING = 50000, /* calls: far more than any scenario needs */
  MOST_HANDLES = 256
};

#define STATUS_NO_RESOURCES ((LONG)0xC000009A) /* which is ERROR_NO_SYSTEM_RESOURCES */

enum failure {
  GIVES_ZERO, /* and sets the last error */
  GIVES_MINUS_ONE,
  GIVES_CODE,
  GIVES_STATUS
};

enum {
  NO_HANDLE,
  IN_RESULT,
  IN_PROCESS_INFORMATION,
  IN_ARGUMENT /* plus its index */
};

#define PARAMETERS                                                                                 \
  intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g, intptr_t h,  \
      intptr_t i, intptr_t j, intptr_t k
#define ARGUMENTS ((intptr_t[]){a, b, c, d, e, f, g, h, i, j, k})
#define POINTER(word) ((void *)(word)) /* NOLINT(performance-no-int-to-ptr) */
typedef intptr_t any_call(PARAMETERS);

static intptr_t intercept(enum call call, const intptr_t *words);

#define CALL(name, ...)                                                                            \
  static intptr_t wrap_##name(PARAMETERS) {                                                        \
    return intercept(CALL_##name, ARGUMENTS);                                                      \
  }
#include "calls.def"
#undef CALL

static struct row {
  const char *name;
  enum failure failure;
  int handle;
  int errors[2];
  any_call *wrapper;
  any_call *real;
} rows[CALL_COUNT] = {
    {"allocate", GIVES_ZERO, NO_HANDLE, {ERROR_NO_SYSTEM_RESOURCES}, NULL, NULL},
#define CALL(name, failure, handle, error) {#name, failure, handle, {error}, wrap_##name, NULL},
#include "calls.def"
#undef CALL
};

_Thread_local int inject_shield;
static struct fault fault;
static struct tally *tally;
static atomic_bool armed;

const char *call_name(enum call call) {
  return rows[call].name;
}

const int *call_errors(enum call call) {
  return rows[call].errors;
}

int fault_status(const struct fault *which) {
  return uv_translate_sys_error(which->error);
}

bool fault_is_harmless(const struct fault *which) {
  return which->kind == FAULT_NONE;
}

/* Handles. Wine opens some of its own, so only those that pass through here are counted. */

static SRWLOCK handles_lock = SRWLOCK_INIT;
static struct open_handle {
  HANDLE value;
  enum call source;
} handles[MOST_HANDLES];

static struct open_handle *find_handle(HANDLE value) {
  for (struct open_handle *entry = handles; entry < handles + MOST_HANDLES; entry++)
    if (entry->value == value)
      return entry;
  return NULL;
}

static void note_opened(HANDLE value, enum call source) {
  AcquireSRWLockExclusive(&handles_lock);
  struct open_handle *entry = find_handle(value);
  entry = entry ? entry : find_handle(NULL);
  EXPECT(entry);
  *entry = (struct open_handle){value, source};
  ReleaseSRWLockExclusive(&handles_lock);
}

static void note_closed(HANDLE value) {
  AcquireSRWLockExclusive(&handles_lock);
  struct open_handle *entry = find_handle(value);
  if (entry)
    entry->value = NULL;
  ReleaseSRWLockExclusive(&handles_lock);
}

const char *leaked_handle(void) {
  const char *source = NULL;
  AcquireSRWLockShared(&handles_lock);
  for (struct open_handle *entry = handles; entry < handles + MOST_HANDLES; entry++)
    source = entry->value ? rows[entry->source].name : source;
  ReleaseSRWLockShared(&handles_lock);
  return source;
}

void forget_handles(void) {
  AcquireSRWLockExclusive(&handles_lock);
  memset(handles, 0, sizeof handles);
  ReleaseSRWLockExclusive(&handles_lock);
}

static void note_results(enum call call, intptr_t result, const intptr_t *words) {
  int place = rows[call].handle;
  if (place == IN_RESULT) {
    note_opened(POINTER(result), call);
  } else if (place == IN_PROCESS_INFORMATION) {
    const PROCESS_INFORMATION *created = POINTER(words[9]);
    note_opened(created->hProcess, call);
    note_opened(created->hThread, call);
  } else if (place >= IN_ARGUMENT) {
    note_opened(*(HANDLE *)POINTER(words[place - IN_ARGUMENT]), call);
  } else if (call == CALL__open_osfhandle) {
    note_closed(POINTER(words[0])); /* it is counted as a descriptor */
  }
}

REPLACEMENT(BOOL, CloseHandle, HANDLE handle) {
  note_closed(handle);
  if (!handle || handle == INVALID_HANDLE_VALUE || !real_CloseHandle(handle))
    FAIL("handle %p is closed, and was not open", handle);
  return TRUE;
}

REPLACEMENT(int, closesocket, SOCKET socket) {
  note_closed((HANDLE)socket);
  if (real_closesocket(socket) != 0)
    FAIL("socket %p is closed, and was not open", (HANDLE)socket);
  return 0;
}

#define CLOSER(name)                                                                               \
  REPLACEMENT(BOOL, name, HANDLE handle, void *other) {                                            \
    note_closed(handle);                                                                           \
    return real_##name(handle, other);                                                             \
  }
CLOSER(FindClose)
CLOSER(UnregisterWaitEx)
CLOSER(CloseThreadpoolCleanupGroup)
CLOSER(CloseThreadpoolTimer)
CLOSER(CloseThreadpoolWork)

/* Making the call */

static int choose_error(enum call call) {
  if (!armed || inject_shield)
    return 0;
  if (++tally->total > SPINNING)
    FAIL("the library spins on %s", rows[call].name);
  bool is_due = ++tally->made[call] == fault.nth && call == fault.call;
  bool lasts =
      fault.kind == FAULT_SHORTAGE && tally->injected > 0 && tally->injected < SHORTAGE_LENGTH;
  if (!(is_due || lasts) || rows[call].errors[0] != fault.error)
    return 0;
  tally->injected++;
  return fault.error;
}

static bool is_extension(enum call call) {
  return call == CALL_AcceptEx || call == CALL_ConnectEx;
}

/* These two are not imported: Winsock hands them out. */
static void wrap_extension(const GUID *id, any_call **function) {
  enum call call = IsEqualGUID(id, &(GUID)WSAID_ACCEPTEX)    ? CALL_AcceptEx
                   : IsEqualGUID(id, &(GUID)WSAID_CONNECTEX) ? CALL_ConnectEx
                                                             : CALL_COUNT;
  if (call != CALL_COUNT) {
    rows[call].real = *function;
    *function = rows[call].wrapper;
  }
}

static intptr_t intercept(enum call call, const intptr_t *words) {
  const struct row *row = &rows[call];
  int error = choose_error(call);
  if (error) {
    SetLastError((DWORD)error);
    return (intptr_t[]){0, -1, error, STATUS_NO_RESOURCES}[row->failure];
  }
  const intptr_t *w = words;
  intptr_t result = row->real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10]);
  DWORD reason = GetLastError();
  /* Only the low half of a result that is no pointer is defined. */
  int low = (int)result;
  if (row->failure == GIVES_ZERO ? low != 0 : row->failure == GIVES_MINUS_ONE ? low != -1 : !low) {
    /* Given a port, this call only adds a handle to it. */
    if (call != CALL_CreateIoCompletionPort || !words[1])
      note_results(call, result, words);
    if (call == CALL_WSAIoctl && (DWORD)words[1] == SIO_GET_EXTENSION_FUNCTION_POINTER)
      wrap_extension(POINTER(words[2]), POINTER(words[4]));
  }
  SetLastError(reason);
  return result;
}

bool allocation_fails(void) {
  return choose_error(CALL_ALLOCATE) != 0;
}

void inject_install(void) {
  inject_shield = 0; /* the first use of a thread-local variable makes calls of the table */
  for (enum call call = CALL_ALLOCATE + 1; call < CALL_COUNT; call++)
    if (!is_extension(call))
      rows[call].real = (any_call *)replace_import(rows[call].name, (any_import)rows[call].wrapper);
  REPLACE(CloseHandle);
  REPLACE(closesocket);
  REPLACE(FindClose);
  REPLACE(UnregisterWaitEx);
  REPLACE(CloseThreadpoolCleanupGroup);
  REPLACE(CloseThreadpoolTimer);
  REPLACE(CloseThreadpoolWork);
  install_allocator();
}

void inject_prepare(const struct fault *chosen, struct tally *counts) {
  fault = *chosen;
  tally = counts;
}

void inject_arm(bool on) {
  armed = on;
}
