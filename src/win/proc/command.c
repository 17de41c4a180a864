/* From the options of a spawn to the strings that Windows takes. */
#include "proc/command.h"

#include "fs/file.h"
#include "proc/command_line.h"

#include <wchar.h>

#define LINE_LIMIT 32767 /* with the terminator */

/* A process cannot start in a folder with a long path, but its 8.3 path may be short enough. */
static int set_folder(struct command *command, const char *folder) {
  int error = wide_from_text(folder, &command->folder);
  if (error || wcslen(command->folder) < MAX_PATH - 1)
    return error;
  WCHAR *extended;
  WCHAR brief[MAX_PATH];
  char *text = NULL;
  error = path_to_wide(folder, &extended);
  if (error)
    return error;
  DWORD length = GetShortPathNameW(extended, brief, MAX_PATH);
  if (length == 0)
    error = win_last_error();
  else
    error = length < MAX_PATH ? path_from_wide(brief, length, &text) : UV_ENAMETOOLONG;
  if (!error) {
    memory_free(command->folder);
    error = wide_from_text(text, &command->folder);
  }
  memory_free(text);
  memory_free(extended);
  return error;
}

static int find_program(struct command *command, const uv_process_options_t *options,
                        char **program) {
  const WCHAR *wide_list = environment_value(command->environment, L"PATH");
  char *folder = NULL;
  char *list = NULL;
  int error = search_make_absolute(options->cwd ? options->cwd : ".", &folder);
  if (!error && options->cwd)
    error = set_folder(command, folder);
  if (!error)
    error = wide_to_text(wide_list ? wide_list : L"", -1, &list);
  if (!error)
    error = search_program(options, folder, list, program);
  memory_free(list);
  memory_free(folder);
  return error;
}

/* Not COMSPEC: the line is quoted for this interpreter and no other. */
static int find_interpreter(WCHAR **program) {
  static const WCHAR name[] = L"\\cmd.exe";
  *program = memory_allocate(MAX_PATH * sizeof(WCHAR) + sizeof name);
  if (!*program)
    return UV_ENOMEM;
  UINT length = GetSystemDirectoryW(*program, MAX_PATH);
  if (length == 0 || length >= MAX_PATH)
    return UV_ENOENT;
  memcpy(*program + length, name, sizeof name);
  return 0;
}

static int set_program(struct command *command, const uv_process_options_t *options,
                       const char *program) {
  bool verbatim = options->flags & UV_PROCESS_WINDOWS_VERBATIM_ARGUMENTS;
  bool is_batch = command_line_is_batch_file(program);
  char *line;
  int error = is_batch ? command_line_for_batch_file(program, options->args, verbatim, &line)
                       : command_line_for_program(options->args, verbatim, &line);
  if (!error)
    error = wide_from_text(line, &command->line);
  memory_free(line);
  if (error)
    return error;
  if (wcslen(command->line) >= LINE_LIMIT)
    return UV_ENAMETOOLONG;
  return is_batch ? find_interpreter(&command->program) : path_to_wide(program, &command->program);
}

int command_prepare(struct command *command, const uv_process_options_t *options) {
  char *program = NULL;
  int error = environment_build(options->env, &command->environment);
  if (!error)
    error = find_program(command, options, &program);
  if (!error)
    error = set_program(command, options, program);
  memory_free(program);
  return error;
}

void command_free(struct command *command) {
  memory_free(command->program);
  memory_free(command->line);
  memory_free(command->environment);
  memory_free(command->folder);
}
