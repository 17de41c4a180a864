/* Finding a process's control group, given the text of its membership and of its mounts. */
#include "procfs.h"

struct span {
  const char *start;
  size_t length;
};

/* Takes the text up to one of `ends`, and that character too unless it ends the line. */
static struct span take_field(const char **text, const char *ends) {
  struct span field = {*text, strcspn(*text, ends)};
  *text += field.length;
  if (**text != '\0' && **text != '\n')
    ++*text;
  return field;
}

static bool span_is(struct span span, const char *word) {
  return span.length == strlen(word) && memcmp(span.start, word, span.length) == 0;
}

static bool list_has(struct span list, const char *word) {
  for (const char *next = list.start; next < list.start + list.length;) {
    if (span_is(take_field(&next, ",: \n"), word))
      return true;
  }
  return false;
}

/* Finds the line "id:controllers:path", and gives its version or 0. A controller that is in no
 * hierarchy of version 1 belongs to the one of version 2, whose line names none. */
static int find_membership(const char *text, const char *controller, struct span *path) {
  int version = 0;
  for (; *text && version != 1; text = procfs_next_line(text)) {
    take_field(&text, ":\n");
    struct span controllers = take_field(&text, ":\n");
    if (*text == '/' && (controllers.length == 0 || list_has(controllers, controller))) {
      version = controllers.length == 0 ? 2 : 1;
      *path = take_field(&text, "\n");
    }
  }
  return version;
}

/* Copies a path of mountinfo, where \040 is a space, without the slash that is all of "/". */
static bool unescape(struct span field, char path[CGROUP_PATH_SIZE]) {
  if (field.length == 0 || field.length >= CGROUP_PATH_SIZE)
    return false;
  const char *end = field.start + (span_is(field, "/") ? 0 : field.length);
  for (const char *next = field.start; next < end; next++) {
    if (*next == '\\' && end - next > 3 && strspn(next + 1, "01234567") >= 3) {
      *path++ = (char)((next[1] - '0') << 6 | (next[2] - '0') << 3 | (next[3] - '0'));
      next += 3;
    } else {
      *path++ = *next;
    }
  }
  *path = '\0';
  return true;
}

struct mount {
  struct span root, point, type, options;
};

/* "id parent device root point flags [tags...] - type source options" */
static struct mount parse_mount(const char *line) {
  struct mount mount;
  for (int skipped = 0; skipped < 3; skipped++)
    take_field(&line, " \n");
  mount.root = take_field(&line, " \n");
  mount.point = take_field(&line, " \n");
  while (*line != '\0' && *line != '\n' && !span_is(take_field(&line, " \n"), "-"))
    continue;
  mount.type = take_field(&line, " \n");
  take_field(&line, " \n");
  mount.options = take_field(&line, " \n");
  return mount;
}

/* A container may mount only its own part of the hierarchy: the path is relative to that root. */
static bool place_under(const struct mount *mount, struct span path, struct cgroup *group) {
  char root[CGROUP_PATH_SIZE], point[CGROUP_PATH_SIZE];
  if (!unescape(mount->root, root) || !unescape(mount->point, point))
    return false;
  size_t hidden = strlen(root);
  if (hidden > path.length || memcmp(path.start, root, hidden) != 0 ||
      (hidden < path.length && path.start[hidden] != '/'))
    return false;

  struct span rest = {path.start + hidden, span_is(path, "/") ? 0 : path.length - hidden};
  /* A group outside the process's namespace is written "/../name". */
  bool is_outside = span_is(rest, "/..") || (rest.length > 3 && memcmp(rest.start, "/../", 4) == 0);
  size_t top = strlen(point);
  if (is_outside || top + rest.length >= CGROUP_PATH_SIZE)
    return false;
  memcpy(group->folder, point, top);
  memcpy(group->folder + top, rest.start, rest.length);
  group->folder[top + rest.length] = '\0';
  group->top = top;
  return true;
}

bool cgroup_locate(const char *membership, const char *mounts, const char *controller,
                   struct cgroup *group) {
  struct span path = {"", 0};
  group->version = find_membership(membership, controller, &path);
  bool found = false;
  /* The last match wins, as a later mount covers an earlier one. */
  for (; *mounts && group->version != 0; mounts = procfs_next_line(mounts)) {
    struct mount mount = parse_mount(mounts);
    bool matches = group->version == 2
                       ? span_is(mount.type, "cgroup2")
                       : span_is(mount.type, "cgroup") && list_has(mount.options, controller);
    if (matches && place_under(&mount, path, group))
      found = true;
  }
  return found;
}

bool cgroup_ascend(struct cgroup *group) {
  char *slash = strrchr(group->folder + group->top, '/');
  if (slash != NULL)
    *slash = '\0';
  return slash != NULL;
}

bool cgroup_take_limit(const char **text, uint64_t *limit) {
  if (strncmp(*text, "max", 3) == 0 || strncmp(*text, "-1", 2) == 0) {
    *text += strcspn(*text, " \n");
    *limit = UINT64_MAX;
    return true;
  }
  if (!procfs_take_number(text, limit))
    return false;
  if (*limit >= UINT64_C(1) << 62)
    *limit = UINT64_MAX;
  return true;
}
