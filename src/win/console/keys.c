/* Keys, encoded as xterm and the console's own virtual-terminal input do it. */
#include "console/keys.h"

#include "base/unicode.h"

#define ESCAPE '\x1b'
#define ALT (LEFT_ALT_PRESSED | RIGHT_ALT_PRESSED)
#define CTRL (LEFT_CTRL_PRESSED | RIGHT_CTRL_PRESSED)

/* Each is ESC [ number ; modifiers final, less the parts that say nothing. */
static const struct special_key {
  WORD code;
  BYTE number;
  char final;
} special_keys[] = {
    {VK_UP, 1, 'A'},     {VK_DOWN, 1, 'B'},  {VK_RIGHT, 1, 'C'}, {VK_LEFT, 1, 'D'},
    {VK_CLEAR, 1, 'E'},  {VK_END, 1, 'F'},   {VK_HOME, 1, 'H'},  {VK_INSERT, 2, '~'},
    {VK_DELETE, 3, '~'}, {VK_PRIOR, 5, '~'}, {VK_NEXT, 6, '~'},  {VK_F1, 1, 'P'},
    {VK_F2, 1, 'Q'},     {VK_F3, 1, 'R'},    {VK_F4, 1, 'S'},    {VK_F5, 15, '~'},
    {VK_F6, 17, '~'},    {VK_F7, 18, '~'},   {VK_F8, 19, '~'},   {VK_F9, 20, '~'},
    {VK_F10, 21, '~'},   {VK_F11, 23, '~'},  {VK_F12, 24, '~'},
};

size_t keys_encode_text(WCHAR unit, WCHAR *held, char bytes[KEY_MAX_BYTES]) {
  WCHAR first = *held;
  *held = IS_HIGH_SURROGATE(unit) ? unit : 0;
  if (first && IS_LOW_SURROGATE(unit))
    return wtf8_encode(0x10000 + ((first & 0x3FFU) << 10 | (unit & 0x3FFU)), bytes);
  size_t size = first ? wtf8_encode(first, bytes) : 0;
  return *held ? size : size + wtf8_encode(unit, bytes + size);
}

static size_t encode_special(const struct special_key *key, DWORD state, char *bytes) {
  int modifiers = (state & SHIFT_PRESSED ? 1 : 0) | (state & ALT ? 2 : 0) | (state & CTRL ? 4 : 0);
  char *end = bytes;
  *end++ = ESCAPE;
  *end++ = !modifiers && key->code >= VK_F1 && key->code <= VK_F4 ? 'O' : '[';
  if (key->number >= 10)
    *end++ = (char)('0' + key->number / 10);
  if (key->number > 1 || modifiers)
    *end++ = (char)('0' + key->number % 10);
  if (modifiers) {
    *end++ = ';';
    *end++ = (char)('1' + modifiers);
  }
  *end++ = key->final;
  return (size_t)(end - bytes);
}

/* Alt and the number pad spell out a character, which comes as Alt is let go. */
static bool is_spelling(const KEY_EVENT_RECORD *key) {
  WORD code = key->wVirtualKeyCode;
  bool is_digit = (code >= VK_NUMPAD0 && code <= VK_NUMPAD9) || code == VK_INSERT ||
                  code == VK_CLEAR || (code >= VK_PRIOR && code <= VK_DOWN);
  DWORD state = key->dwControlKeyState & (LEFT_ALT_PRESSED | CTRL | ENHANCED_KEY);
  return is_digit && state == LEFT_ALT_PRESSED;
}

static size_t encode_character(const KEY_EVENT_RECORD *key, WCHAR *held, char *bytes) {
  DWORD state = key->dwControlKeyState;
  WCHAR unit = key->uChar.UnicodeChar;
  if (unit == L'\t' && state & SHIFT_PRESSED)
    return encode_special(&(struct special_key){VK_TAB, 1, 'Z'}, 0, bytes);
  if (unit == L' ' && (state & CTRL) && !(state & ALT))
    unit = 0;
  /* AltGr reads as Ctrl with Alt, and is part of the character. */
  bool is_meta = state & ALT && (!(state & CTRL) || unit < L' ') && !IS_LOW_SURROGATE(unit);
  bytes[0] = ESCAPE;
  return is_meta + keys_encode_text(unit, held, bytes + is_meta);
}

size_t keys_encode(const KEY_EVENT_RECORD *key, WCHAR *held, char bytes[KEY_MAX_BYTES]) {
  WCHAR unit = key->uChar.UnicodeChar;
  if (!key->bKeyDown)
    return key->wVirtualKeyCode == VK_MENU && unit ? keys_encode_text(unit, held, bytes) : 0;
  if (is_spelling(key))
    return 0;
  if (unit)
    return encode_character(key, held, bytes);
  for (size_t i = 0; i < COUNT_OF(special_keys); i++)
    if (special_keys[i].code == key->wVirtualKeyCode)
      return encode_special(&special_keys[i], key->dwControlKeyState, bytes);
  /* Ctrl-@, which is also how virtual-terminal input delivers a NUL. */
  bool is_nul = key->wVirtualKeyCode == '2' && (key->dwControlKeyState & CTRL) &&
                !(key->dwControlKeyState & ALT);
  return is_nul ? keys_encode_text(0, held, bytes) : 0;
}
