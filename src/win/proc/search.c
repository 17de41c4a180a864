/* Finding a program. CreateProcessW() would search too, but by our folder and our PATH rather than
 * the child's. PATHEXT is not heeded, so a script runs only if it is named in full. */
#include "fs/file.h"
#include "proc/command.h"
#include "seam/fs_tools.h"

#include <ctype.h>

#define SLASHES "\\/"

struct search {
  const char *file;
  const char *folder;
  bool try_as_given;
  char *relative; /* room for any one candidate, as PATH has it */
  char *absolute; /* and as seen from `folder` */
};

static bool is_slash(char letter) {
  return letter == '\\' || letter == '/';
}

static bool has_drive(const char *path) {
  return path[0] && path[1] == ':';
}

/* The length of C: or of \\server\share. */
static size_t root_length(const char *folder) {
  size_t length = 2;
  if (has_drive(folder) || strlen(folder) < length)
    return SMALLER(length, strlen(folder));
  length += strcspn(folder + length, SLASHES);
  return folder[length] ? length + 1 + strcspn(folder + length + 1, SLASHES) : length;
}

static char *put(char *end, const char *text, size_t length) {
  memcpy(end, text, length);
  end[length] = '\0';
  return end + length;
}

/* Adds a name to the folder from `start` to `end`, and returns the new end. */
static char *put_name(const char *start, char *end, const char *name) {
  if (end > start && !is_slash(end[-1]) && !is_slash(*name))
    *end++ = '\\';
  return put(end, name, strlen(name));
}

/* Writes `path` as a process in `folder` would see it, and returns the end. */
static char *resolve(char *out, const char *folder, const char *path) {
  size_t kept = strlen(folder);
  if (has_drive(path)) {
    bool is_same_drive = toupper((unsigned char)*path) == toupper((unsigned char)*folder);
    if (is_same_drive && !is_slash(path[2]))
      path += 2;
    else
      kept = 0;
  } else if (is_slash(path[0])) {
    kept = is_slash(path[1]) ? 0 : root_length(folder);
  }
  return put_name(out, put(out, folder, kept), path);
}

int search_make_absolute(const char *path, char **absolute) {
  WCHAR *wide;
  int error = wide_from_text(path, &wide);
  if (error)
    return error;
  DWORD size = GetFullPathNameW(wide, 0, NULL, NULL);
  WCHAR *full = memory_allocate(size * sizeof(WCHAR));
  if (full) {
    DWORD length = GetFullPathNameW(wide, size, full, NULL);
    error = length > 0 && length < size ? wide_to_text(full, length, absolute) : UV_ENOENT;
  } else {
    error = UV_ENOMEM;
  }
  memory_free(full);
  memory_free(wide);
  return error;
}

static int check_file(const char *path) {
  WCHAR *wide;
  int error = path_to_wide(path, &wide);
  if (error)
    return error == UV_ENAMETOOLONG ? UV_ENOENT : error;
  DWORD attributes = GetFileAttributesW(wide);
  /* A lack of memory must not send the search on, to another program of the same name. */
  if (attributes == INVALID_FILE_ATTRIBUTES)
    error = win_last_error() == UV_ENOMEM ? UV_ENOMEM : UV_ENOENT;
  else
    error = attributes & FILE_ATTRIBUTE_DIRECTORY ? UV_ENOENT : 0;
  memory_free(wide);
  return error;
}

/* Looks in the folder that is the first `length` bytes of `relative`. */
static int look_in(struct search *search, size_t length) {
  static const char *const endings[] = {"", ".com", ".exe"};
  put_name(search->relative, search->relative + length, search->file);
  char *end = resolve(search->absolute, search->folder, search->relative);
  int error = UV_ENOENT;
  for (size_t i = !search->try_as_given; error == UV_ENOENT && i < COUNT_OF(endings); i++) {
    const char *ending = endings[i] + (i > 0 && end[-1] == '.');
    put(end, ending, strlen(ending));
    error = check_file(search->absolute);
  }
  return error;
}

/* Copies the first folder of `*list`, whose quotes hide semicolons, and returns its length. */
static size_t take_entry(const char **list, char *entry) {
  size_t length = 0;
  for (bool quoted = false; **list;) {
    char letter = *(*list)++;
    if (letter == ';' && !quoted)
      break;
    if (letter == '"')
      quoted = !quoted;
    else
      entry[length++] = letter;
  }
  return length;
}

static int look_everywhere(struct search *search, const char *list) {
  int error = NeedCurrentDirectoryForExePathW(L"program") ? look_in(search, 0) : UV_ENOENT;
  while (error == UV_ENOENT && *list) {
    size_t length = take_entry(&list, search->relative);
    if (length > 0)
      error = look_in(search, length);
  }
  return error;
}

int search_program(const uv_process_options_t *options, const char *folder, const char *list,
                   char **program) {
  const char *name = options->file + os_fs_folder_length(options->file);
  if (strspn(name, ".") == strlen(name))
    return UV_ENOENT;
  const char *dot = strchr(name, '.');
  bool has_folder = name != options->file;
  bool is_exact = has_folder && options->flags & UV_PROCESS_WINDOWS_FILE_PATH_EXACT_NAME;

  size_t room = strlen(folder) + strlen(list) + strlen(options->file) + sizeof "\\\\.exe";
  char *space = memory_resize(NULL, 2, room);
  if (!space)
    return UV_ENOMEM;
  struct search search = {options->file, folder, is_exact || (dot && dot[1]), space, space + room};
  int error = has_folder ? look_in(&search, 0) : look_everywhere(&search, list);
  if (!error)
    error = search_make_absolute(search.absolute, program);
  memory_free(space);
  return error;
}
