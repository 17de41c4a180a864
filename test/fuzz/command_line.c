/* Any arguments survive a Windows command line, and none becomes a command of a batch file. */
#include "command_line_model.h"

/* Each NUL of the input begins another word. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = fuzz_string(data, size);
  char **args = fuzz_allocate((size + 2) * sizeof *args);
  size_t count = 0;
  for (char *word = text; word <= text + size; word += strlen(word) + 1)
    args[count++] = word;
  require_safe_lines(args);
  REQUIRE(!command_line_is_batch_file(text) || strchr(text, '.'));
  free(args);
  free(text);
  return 0;
}
