/* Parsers for the files of /proc that describe memory and processors. */
#include "procfs.h"

#include <limits.h>

const char *procfs_next_line(const char *text) {
  text += strcspn(text, "\n");
  return *text ? text + 1 : text;
}

bool procfs_take_number(const char **text, uint64_t *number) {
  const char *first = *text + strspn(*text, " \t");
  const char *next = first;
  uint64_t value = 0;
  for (; *next >= '0' && *next <= '9'; next++) {
    unsigned digit = (unsigned)(*next - '0');
    if (value > (UINT64_MAX - digit) / 10)
      return false;
    value = value * 10 + digit;
  }
  if (next == first)
    return false;
  *text = next;
  *number = value;
  return true;
}

/* If `line` is "`name` : value", gives the value. */
static const char *value_of(const char *line, const char *name) {
  size_t length = strlen(name);
  if (strncmp(line, name, length) != 0)
    return NULL;
  line += length + strspn(line + length, " \t");
  return *line == ':' ? line + 1 + strspn(line + 1, " \t") : NULL;
}

static bool number_of(const char *line, const char *name, uint64_t *number) {
  const char *value = value_of(line, name);
  return value != NULL && procfs_take_number(&value, number);
}

bool procfs_parse_memory(const char *text, const char *name, uint64_t *bytes) {
  for (; *text; text = procfs_next_line(text)) {
    uint64_t kibibytes;
    if (number_of(text, name, &kibibytes) && kibibytes <= UINT64_MAX / 1024) {
      *bytes = kibibytes * 1024;
      return true;
    }
  }
  return false;
}

uint64_t procfs_parse_counter(const char *text, const char *name) {
  size_t length = strlen(name);
  for (; *text; text = procfs_next_line(text)) {
    uint64_t count;
    if (strncmp(text, name, length) == 0 && text[length] == ' ' &&
        procfs_take_number(&(const char *){text + length}, &count))
      return count;
  }
  return 0;
}

static bool parse_cpu_times(const char *line, uint64_t *number, struct uv_cpu_times_s *ticks) {
  /* The line "cpu  ..." is the sum of the others. */
  if (strncmp(line, "cpu", 3) != 0 || line[3] < '0' || line[3] > '9')
    return false;
  line += 3;
  uint64_t waiting;
  return procfs_take_number(&line, number) && procfs_take_number(&line, &ticks->user) &&
         procfs_take_number(&line, &ticks->nice) && procfs_take_number(&line, &ticks->sys) &&
         procfs_take_number(&line, &ticks->idle) && procfs_take_number(&line, &waiting) &&
         procfs_take_number(&line, &ticks->irq);
}

bool procfs_take_cpu_times(const char **text, uint64_t *number, struct uv_cpu_times_s *ticks) {
  while (**text) {
    const char *line = *text;
    *text = procfs_next_line(line);
    if (parse_cpu_times(line, number, ticks))
      return true;
  }
  return false;
}

/* arm64 gives no name, only the part number from the processor's identification register. */
static const char *arm_model(const char *part) {
  static const struct {
    char part[6];
    char model[12];
  } models[] = {
      {"0xd03", "Cortex-A53"},  {"0xd04", "Cortex-A35"},  {"0xd05", "Cortex-A55"},
      {"0xd07", "Cortex-A57"},  {"0xd08", "Cortex-A72"},  {"0xd09", "Cortex-A73"},
      {"0xd0a", "Cortex-A75"},  {"0xd0b", "Cortex-A76"},  {"0xd0c", "Neoverse-N1"},
      {"0xd0d", "Cortex-A77"},  {"0xd40", "Neoverse-V1"}, {"0xd41", "Cortex-A78"},
      {"0xd44", "Cortex-X1"},   {"0xd46", "Cortex-A510"}, {"0xd47", "Cortex-A710"},
      {"0xd48", "Cortex-X2"},   {"0xd49", "Neoverse-N2"}, {"0xd4d", "Cortex-A715"},
      {"0xd4e", "Cortex-X3"},   {"0xd4f", "Neoverse-V2"}, {"0xd80", "Cortex-A520"},
      {"0xd81", "Cortex-A720"}, {"0xd82", "Cortex-X4"},   {"0xd84", "Neoverse-V3"},
      {"0xd8e", "Neoverse-N3"},
  };
  for (size_t i = 0; part != NULL && i < COUNT_OF(models); i++) {
    if (strncmp(part, models[i].part, strlen(models[i].part)) == 0)
      return models[i].model;
  }
  return NULL;
}

static void describe_from_line(const char *line, struct cpu_description *cpu) {
  const char *model = value_of(line, "model name");
  if (model == NULL)
    model = value_of(line, "cpu"); /* PowerPC */
  if (model == NULL)
    model = arm_model(value_of(line, "CPU part"));

  size_t length = model != NULL ? strcspn(model, "\n") : 0;
  if (length > 0 && length < sizeof cpu->model && cpu->model[0] == '\0')
    memcpy(cpu->model, model, length);

  uint64_t megahertz;
  if (number_of(line, "cpu MHz", &megahertz) && megahertz <= INT_MAX)
    cpu->megahertz = (int)megahertz;
}

void procfs_take_cpu_description(const char **text, uint64_t number, struct cpu_description *cpu) {
  memset(cpu, 0, sizeof *cpu);
  const char *line = *text;
  uint64_t found;
  while (*line && !(number_of(line, "processor", &found) && found == number))
    line = procfs_next_line(line);
  if (*line == '\0')
    return;

  for (; *line && *line != '\n'; line = procfs_next_line(line))
    describe_from_line(line, cpu);
  *text = line;
}
