/* Jumps and padding on x86-64. No jump changes a register. */
#include "embedded.h"

#include <string.h>

#define NEAR_SIZE 5

/* jmp *0(%rip), and the address. */
struct jump jump_far(const void *to) {
  struct jump jump = {{0xff, 0x25}, 6 + sizeof to};
  memcpy(jump.bytes + 6, (const void *)&to, sizeof to);
  return jump;
}

struct jump jump_near(const unsigned char *from, const unsigned char *to) {
  ptrdiff_t distance = to - (from + NEAR_SIZE);
  int32_t field = (int32_t)distance;
  struct jump jump = {{0xe9}, field == distance ? NEAR_SIZE : 0};
  memcpy(jump.bytes + 1, &field, sizeof field);
  return jump;
}

/* The length of the trap or no-op at `code`, of the kinds that assemblers pad with, or 0. */
static size_t filler_size(const unsigned char *code, size_t limit) {
  size_t prefixes = 0;
  while (prefixes < limit && (code[prefixes] == 0x66 || code[prefixes] == 0x2e))
    prefixes++;
  code += prefixes;
  if (prefixes < limit && (code[0] == 0x90 || code[0] == 0xcc))
    return prefixes + 1;
  if (prefixes + 3 > limit || code[0] != 0x0f || code[1] != 0x1f)
    return 0;
  switch (code[2]) {
  case 0x00: return prefixes + 3;
  case 0x40: return prefixes + 4;
  case 0x44: return prefixes + 5;
  case 0x80: return prefixes + 7;
  case 0x84: return prefixes + 8;
  default: return 0;
  }
}

size_t jump_room(const struct function *function) {
  size_t room = function->size;
  if (room == 0 || room >= NEAR_SIZE)
    return room;
  /* Padding ends where the next function is aligned, and that one may begin with a no-op. */
  size_t limit = room + -((uintptr_t)function->code + room) % 16;
  if (limit > function->limit)
    limit = function->limit;
  for (size_t size; room < NEAR_SIZE && (size = filler_size(function->code + room, limit - room));)
    room += size;
  return room >= NEAR_SIZE && limit >= NEAR_SIZE ? NEAR_SIZE : function->size;
}
