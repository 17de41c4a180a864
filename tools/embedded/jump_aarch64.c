/* Jumps on arm64. The calling convention leaves x16 to code between a caller and its callee. */
#include "embedded.h"

#include <string.h>

#define NEAR_REACH (1 << 27)

/* ldr x16, .+8; br x16; and the address. */
struct jump jump_far(const void *to) {
  struct jump jump = {{0x50, 0x00, 0x00, 0x58, 0x00, 0x02, 0x1f, 0xd6}, 8 + sizeof to};
  memcpy(jump.bytes + 8, (const void *)&to, sizeof to);
  return jump;
}

/* b, whose low 26 bits count instructions. */
struct jump jump_near(const unsigned char *from, const unsigned char *to) {
  ptrdiff_t distance = to - from;
  uint32_t branch = 0x14000000 | ((uint32_t)(distance / 4) & 0x03ffffff);
  struct jump jump = {{0}, distance >= -NEAR_REACH && distance < NEAR_REACH ? sizeof branch : 0};
  memcpy(jump.bytes, &branch, sizeof branch);
  return jump;
}

/* A near jump is one instruction, so padding is never needed. */
size_t jump_room(const struct function *function) {
  return function->size;
}
