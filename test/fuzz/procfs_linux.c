/* The parsers of /proc/meminfo, /proc/stat and /proc/cpuinfo. */
#include "fuzz.h"
#include "linux/procfs.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = fuzz_string(data, size);
  const char *end = text + strlen(text);

  uint64_t number;
  REQUIRE(!procfs_parse_memory(text, "MemTotal", &number) || number % 1024 == 0);

  const char *next = text;
  if (procfs_take_number(&next, &number)) {
    char *expected_end;
    REQUIRE(number == strtoull(text, &expected_end, 10) && next == expected_end);
  }

  const char *statistics = text, *descriptions = text;
  struct uv_cpu_times_s ticks;
  while (procfs_take_cpu_times(&statistics, &number, &ticks)) {
    struct cpu_description cpu;
    procfs_take_cpu_description(&descriptions, number, &cpu);
    REQUIRE(statistics <= end && descriptions <= end && cpu.megahertz >= 0);
    REQUIRE(memchr(cpu.model, '\0', sizeof cpu.model) && !strchr(cpu.model, '\n'));
  }
  REQUIRE(statistics == end);
  free(text);
  return 0;
}
