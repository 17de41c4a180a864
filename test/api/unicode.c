/* Converting between UTF-16 and WTF-8. */
#include "test.h"

static const uint16_t sample[] = {'a', 0xE9, 0x20AC, 0xD83D, 0xDE00, 0};
static const char sample_text[] = "a\xC3\xA9\xE2\x82\xAC\xF0\x9F\x98\x80";

static void expect_equivalent(const uint16_t *units, size_t count, const char *text) {
  char *made = NULL;
  size_t length = 0;
  EXPECT_OK(uv_utf16_to_wtf8(units, (ssize_t)count, &made, &length));
  EXPECT_STR(made, text);
  EXPECT_EQ(length, strlen(text));
  EXPECT_EQ(uv_utf16_length_as_wtf8(units, (ssize_t)count), length);
  free(made);

  uint16_t back[8];
  EXPECT_EQ(uv_wtf8_length_as_utf16(text), count + 1);
  uv_wtf8_to_utf16(text, back, count + 1);
  EXPECT_MEM(back, units, count * sizeof *units);
  EXPECT_EQ(back[count], 0);
}

TEST_BARE(text_converts_both_ways) {
  expect_equivalent(sample, 0, "");
  expect_equivalent(sample, 5, sample_text);
  expect_equivalent((uint16_t[]){0x7F, 0x80, 0x7FF, 0x800}, 4, "\x7F\xC2\x80\xDF\xBF\xE0\xA0\x80");
  expect_equivalent((uint16_t[]){0xFFFF, 0xD800, 0xDC00}, 3, "\xEF\xBF\xBF\xF0\x90\x80\x80");
  expect_equivalent((uint16_t[]){0xDBFF, 0xDFFF}, 2, "\xF4\x8F\xBF\xBF");
}

TEST_BARE(lone_surrogates_survive) {
  expect_equivalent((uint16_t[]){0xD800, 'x'}, 2, "\xED\xA0\x80x");
  expect_equivalent((uint16_t[]){0xDC00, 0xD800}, 2, "\xED\xB0\x80\xED\xA0\x80");
  expect_equivalent(sample + 3, 1, "\xED\xA0\xBD");
}

TEST_BARE(only_a_negative_length_stops_at_a_nul) {
  static const uint16_t units[] = {'a', 0, 'b'};
  EXPECT_EQ(uv_utf16_length_as_wtf8(units, -1), 1);
  char text[4];
  char *buffer = text;
  size_t length = 3;
  EXPECT_OK(uv_utf16_to_wtf8(units, 3, &buffer, &length));
  EXPECT_MEM(text, "a\0b", 4);
}

TEST_BARE(without_a_buffer_the_text_is_only_measured) {
  size_t length = 0;
  EXPECT_OK(uv_utf16_to_wtf8(sample, -1, NULL, &length));
  EXPECT_EQ(length, strlen(sample_text));
}

TEST_BARE(a_short_buffer_is_filled_and_the_full_length_is_given) {
  size_t full = strlen(sample_text);
  for (size_t room = 0; room <= full; room++) {
    char text[16];
    memset(text, '#', sizeof text);
    char *buffer = text;
    size_t length = room;
    EXPECT_ERROR(uv_utf16_to_wtf8(sample, -1, &buffer, &length), room < full ? UV_ENOBUFS : 0);
    EXPECT_EQ(length, full);
    EXPECT_MEM(text, sample_text, room);
    EXPECT_MEM(text + room, "\0#", 2);
  }
}

TEST_BARE(malformed_text_has_no_length) {
  static const char *const texts[] = {
      "\x80", "\xC2", "\xC2x", "\xC0\x80", "\xE2\x82", "\xF4\x90\x80\x80", "\xF8\x80\x80\x80",
      "\xFF"};
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    EXPECT_EQ(uv_wtf8_length_as_utf16(texts[i]), -1);
}

TEST_BARE(an_overlong_slash_is_malformed) {
  DIFFERS("overlong-utf8");
  EXPECT_EQ(uv_wtf8_length_as_utf16("\xE0\x80\xAF"), -1);
  EXPECT_EQ(uv_wtf8_length_as_utf16("\xF0\x80\x80\xAF"), -1);
}

TEST_BARE(converting_to_utf16_keeps_within_a_short_buffer) {
  DIFFERS("utf16-short-buffer");
  uint16_t units[] = {1, 1, 1, 1, 1, 1};
  uv_wtf8_to_utf16(sample_text, units, 5);
  static const uint16_t expected[] = {'a', 0xE9, 0x20AC, 0, 1, 1};
  EXPECT_MEM(units, expected, sizeof expected);
}
