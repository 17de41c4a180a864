/* The command lines of Windows, on every system. */
#include "fuzz/command_line_model.h"

#include "test.h"

TEST_BARE(every_short_word_survives_in_every_place) {
  static const char letters[] = "a \t\"\\&%";
  const unsigned base = sizeof letters; /* the terminator stands for no letter */
  for (unsigned number = 0; number < base * base * base * base * base; number++) {
    char word[8] = "";
    size_t length = 0;
    for (unsigned rest = number; rest > 0; rest /= base)
      if (letters[rest % base])
        word[length++] = letters[rest % base];
    require_safe_lines((char *[]){"program", word, word, NULL});
    require_safe_lines((char *[]){word, "last", NULL});
  }
}

TEST_BARE(only_what_needs_quotes_gets_them) {
  char *args[] = {"C:\\a b\\", "/x:c\\", "", "d\\\"e", "f g\\", NULL};
  char *line;
  EXPECT_OK(command_line_for_program(args, false, &line));
  EXPECT_STR(line, "\"C:\\a b\\\" /x:c\\ \"\" \"d\\\\\\\"e\" \"f g\\\\\"");
  memory_free(line);
  EXPECT_OK(command_line_for_program(args, true, &line));
  EXPECT_STR(line, "C:\\a b\\ /x:c\\  d\\\"e f g\\");
  memory_free(line);
}

TEST_BARE(a_batch_file_is_known_however_its_name_is_spelled) {
  EXPECT(command_line_is_batch_file("a.bat") && command_line_is_batch_file("C:\\a.b.CmD"));
  EXPECT(command_line_is_batch_file("a.bat. .") && command_line_is_batch_file("a.exe:s.bat"));
  EXPECT(!command_line_is_batch_file("a.bat.exe") && !command_line_is_batch_file("combat"));
  EXPECT(!command_line_is_batch_file("") && !command_line_is_batch_file(". ."));
}

TEST_BARE(a_batch_file_runs_in_a_plain_interpreter) {
  char *line;
  EXPECT_OK(command_line_for_batch_file("C:\\R&D\\a.cmd", (char *[]){"a", "x", "y=(z)", NULL},
                                        false, &line));
  EXPECT_STR(line, "cmd.exe /d /e:on /v:off /s /c \"\"C:\\R&D\\a.cmd\" x \"y=(z)\"\"");
  memory_free(line);
  EXPECT_ERROR(command_line_for_batch_file("%x%.cmd", (char *[]){"a", NULL}, false, &line),
               UV_EINVAL);
}
