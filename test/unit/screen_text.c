/* What a Windows console is given for the bytes written to it, on every system. */
#include "win/console/screen_text.h"

#include "test.h"

/* Units that are not printable ASCII come out as <hex>. */
static const char *converted(const char *bytes, bool drops_escapes) {
  static char shown[256];
  struct screen_text text = {.drops_escapes = drops_escapes};
  size_t length = 0;
  shown[0] = '\0';
  for (; *bytes; bytes++) {
    uint16_t units[SCREEN_UNITS_PER_BYTE];
    size_t count = screen_text_convert(&text, (uint8_t)*bytes, units);
    for (size_t i = 0; i < count; i++)
      length += (size_t)snprintf(shown + length, sizeof shown - length,
                                 units[i] >= ' ' && units[i] <= '~' ? "%c" : "<%x>", units[i]);
  }
  return shown;
}

TEST_BARE(characters_of_every_length_are_decoded) {
  EXPECT_STR(converted("a\xc2\x80\xe0\xa0\x80\xed\x9f\xbf\xf0\x90\x80\x80\xf4\x8f\xbf\xbf", false),
             "a<80><800><d7ff><d800><dc00><dbff><dfff>");
}

TEST_BARE(what_is_malformed_is_replaced_and_takes_nothing_with_it) {
  EXPECT_STR(converted("\x80\xc0\xff", false), "<fffd><fffd><fffd>");
  EXPECT_STR(converted("\xe0\x9fx\xed\xa0y\xf4\x90z", false),
             "<fffd><fffd>x<fffd><fffd>y<fffd><fffd>z");
  EXPECT_STR(converted("\xf0\x9f\x98\xc3\xa9\xe2\n", false), "<fffd><e9><fffd><d><a>");
}

TEST_BARE(a_line_feed_gets_a_return_unless_it_has_one) {
  EXPECT_STR(converted("\n\r\n\n", false), "<d><a><d><a><d><a>");
}

TEST_BARE(escapes_are_kept_or_dropped_whole) {
  const char *text = "w\x1b[?25lx\x1b(By\x1b]8;;u\x1b\\z\x1bM!";
  EXPECT_STR(converted(text, false), "w<1b>[?25lx<1b>(By<1b>]8;;u<1b>\\z<1b>M!");
  EXPECT_STR(converted(text, true), "wxyz!");
}
