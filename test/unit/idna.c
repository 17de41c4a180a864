/* Host names to ASCII. */
#include "base/idna.h"

#include "test.h"

static void expect_encoded(const char *name, const char *expected) {
  char out[256];
  size_t length = strlen(expected);
  EXPECT_EQ(idna_to_ascii(name, out, length + 1), length);
  EXPECT_STR(out, expected);
  out[length] = '#';
  EXPECT_ERROR(idna_to_ascii(name, out, length), UV_EINVAL);
  EXPECT_EQ(out[length], '#');
}

TEST_BARE(ascii_is_left_as_it_is) {
  expect_encoded("Example.ORG.", "Example.ORG.");
  expect_encoded("a..b_c", "a..b_c");
  expect_encoded("fe80::1%lo", "fe80::1%lo");
}

TEST_BARE(other_labels_become_punycode) {
  expect_encoded("bücher.example", "xn--bcher-kva.example");
  expect_encoded("Bücher.DE", "xn--Bcher-kva.DE");
  expect_encoded("straße.de", "xn--strae-oqa.de");
  expect_encoded("日本語.テスト", "xn--wgv71a119e.xn--zckzah");
  expect_encoded("пример.рф", "xn--e1afmkfd.xn--p1ai");
  expect_encoded("💩.la", "xn--ls8h.la");
  expect_encoded("a-ü-b", "xn--a--b-1ra");
  expect_encoded("üüüüüüüüüüüüüüüüüüüü", "xn--tdaaaaaaaaaaaaaaaaaaaa");
  expect_encoded("αβγ123δ😀z", "xn--123z-zldghl09195i");
}

TEST_BARE(wide_full_stops_separate_labels) {
  expect_encoded("a。b．c｡", "a.b.c.");
}

TEST_BARE(what_is_not_utf8_is_refused) {
  static const char *const names[] = {"",         "\xFF",         "a\xC3",
                                      "\xC0\xAE", "\xE0\x80\xAE", "\xED\xA0\x80"};
  char out[256];
  for (size_t i = 0; i < COUNT_OF(names); i++)
    EXPECT_ERROR(idna_to_ascii(names[i], out, sizeof out), UV_EINVAL);
}
