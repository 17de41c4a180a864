/* The call to CreateProcessW(). */
#include "proc/launch.h"

#include "base/variant.h"
#include "fs/file.h"
#include "pipe/pipe.h"
#include "proc/command.h"
#include "proc/inheritance.h"
#include "proc/job.h"
#include "seam/child.h"

enum {
  ATTRIBUTE_LIMIT = 3,
  ATTRIBUTE_JOB_LIST = 0x2000D /* PROC_THREAD_ATTRIBUTE_JOB_LIST, which older headers lack */
};

static DWORD console_flags(unsigned flags, const struct inheritance *inheritance) {
  if (flags & UV_PROCESS_DETACHED)
    return DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
  /* With a hidden console of its own, the child could not use a handle to ours. */
  bool hidden = flags & (UV_PROCESS_WINDOWS_HIDE | UV_PROCESS_WINDOWS_HIDE_CONSOLE);
  return hidden && !inheritance->has_console ? CREATE_NO_WINDOW : 0;
}

static int add_attribute(STARTUPINFOEXW *startup, DWORD_PTR kind, void *value, size_t size) {
  return file_outcome(
      UpdateProcThreadAttribute(startup->lpAttributeList, 0, kind, value, size, NULL, NULL));
}

/* Programs written for libuv make a handle inheritable, and pass a child its number. */
static bool inherits_everything(HPCON terminal) {
  return library_is_dropin() && !terminal;
}

/* Without the list a child gets every inheritable handle. */
static int set_attributes(STARTUPINFOEXW *startup, const struct inheritance *inheritance,
                          HPCON terminal, HANDLE *job) {
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(NULL, ATTRIBUTE_LIMIT, 0, &size);
  void *list = memory_allocate(size);
  if (!list || !InitializeProcThreadAttributeList(list, ATTRIBUTE_LIMIT, 0, &size)) {
    memory_free(list);
    return UV_ENOMEM;
  }
  startup->lpAttributeList = list;
  int error = 0;
  if (inheritance->handle_count > 0 && !inherits_everything(terminal))
    error = add_attribute(startup, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inheritance->handles,
                          inheritance->handle_count * sizeof(HANDLE));
  if (!error && terminal)
    error = add_attribute(startup, PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, terminal, sizeof terminal);
  if (!error && *job)
    error = add_attribute(startup, ATTRIBUTE_JOB_LIST, job, sizeof *job);
  return error;
}

static int creation_error(void) {
  switch (GetLastError()) {
  case ERROR_EXE_MACHINE_TYPE_MISMATCH:
  case ERROR_EXE_MARKED_INVALID:
  case ERROR_INVALID_EXE_SIGNATURE: return UV_EFTYPE;
  default: return win_last_error();
  }
}

static int create_suspended(const uv_process_options_t *options, const struct command *command,
                            const struct inheritance *inheritance, HPCON terminal, HANDLE job,
                            PROCESS_INFORMATION *created) {
  bool hidden = options->flags & (UV_PROCESS_WINDOWS_HIDE | UV_PROCESS_WINDOWS_HIDE_GUI);
  STARTUPINFOEXW startup = {.StartupInfo = {.cb = sizeof startup,
                                            .dwFlags = STARTF_USESHOWWINDOW,
                                            .wShowWindow = hidden ? SW_HIDE : SW_SHOWDEFAULT}};
  DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT |
                (terminal ? 0 : console_flags(options->flags, inheritance));
  inheritance_describe(inheritance, &startup.StartupInfo);
  int error = set_attributes(&startup, inheritance, terminal, &job);
  if (!error &&
      !CreateProcessW(command->program, command->line, NULL, NULL, inheritance->handle_count > 0,
                      flags, command->environment, command->folder, &startup.StartupInfo, created))
    error = creation_error();
  if (startup.lpAttributeList)
    DeleteProcThreadAttributeList(startup.lpAttributeList);
  memory_free(startup.lpAttributeList);
  return error;
}

static void set_running(const uv_process_options_t *options, const PROCESS_INFORMATION *created,
                        bool has_job) {
  for (int slot = 0; slot < options->stdio_count; slot++)
    if (stdio_kind(options, slot) == UV_CREATE_PIPE)
      winpipe_set_peer((uv_pipe_t *)options->stdio[slot].data.stream, created->dwProcessId);
  if (!has_job && !(options->flags & UV_PROCESS_DETACHED))
    job_object_add(created->hProcess);
  ResumeThread(created->hThread);
  CloseHandle(created->hThread);
}

int launch_program(const uv_process_options_t *options, HPCON terminal, HANDLE job,
                   HANDLE *process) {
  struct inheritance inheritance = {0};
  struct command command = {0};
  PROCESS_INFORMATION created = {0};
  int error = inheritance_prepare(&inheritance, options, terminal != NULL);
  if (!error)
    error = command_prepare(&command, options);
  if (!error)
    error = create_suspended(options, &command, &inheritance, terminal, job, &created);
  command_free(&command);
  inheritance_free(&inheritance);
  if (error)
    return error;
  set_running(options, &created, job != NULL);
  *process = created.hProcess;
  return 0;
}
