/* Reads from a Mach-O program's code signature whether macOS would ignore DYLD_LIBRARY_PATH for it.
 * Any file may be given: a read beyond its end gives 0. */

#include "xuv-run.h"

#include <stdint.h>
#include <string.h>

#define UNIVERSAL_MAGIC 0xcafebabeU
#define MACH_O_MAGIC 0xfeedfacfU
#define DIRECTORY_MAGIC 0xfade0c02U
#define ENTITLEMENTS_MAGIC 0xfade7171U

enum {
  COMMAND_CODE_SIGNATURE = 0x1d,
  FLAG_RESTRICT = 0x800,
  FLAG_HARDENED = 0x10000,

  /* Offsets of fields */
  UNIVERSAL_FIRST_PROGRAM = 16,
  HEADER_COMMAND_COUNT = 16,
  HEADER_END = 32,
  COMMAND_SIZE = 4,
  COMMAND_DATA = 8,
  SIGNATURE_BLOB_COUNT = 8,
  SIGNATURE_FIRST_BLOB = 16,
  SIGNATURE_ENTRY_SIZE = 8,
  BLOB_SIZE = 4,
  DIRECTORY_FLAGS = 12,
  DIRECTORY_PLATFORM = 38
};

static uint32_t byte_at(const struct image *image, uint64_t offset) {
  return offset < image->size ? (unsigned char)image->bytes[offset] : 0;
}

static uint32_t big_at(const struct image *image, uint64_t offset) {
  return byte_at(image, offset) << 24 | byte_at(image, offset + 1) << 16 |
         byte_at(image, offset + 2) << 8 | byte_at(image, offset + 3);
}

static uint32_t little_at(const struct image *image, uint64_t offset) {
  return __builtin_bswap32(big_at(image, offset));
}

/* Its offset, or 0. The programs of a universal file are signed alike, so the first one serves. */
static uint64_t find_signature(const struct image *image) {
  uint64_t start = big_at(image, 0) == UNIVERSAL_MAGIC ? big_at(image, UNIVERSAL_FIRST_PROGRAM) : 0;
  if (little_at(image, start) != MACH_O_MAGIC)
    return 0;
  uint64_t command = start + HEADER_END;
  for (uint32_t left = little_at(image, start + HEADER_COMMAND_COUNT); left > 0; left--) {
    if (little_at(image, command) == COMMAND_CODE_SIGNATURE)
      return start + little_at(image, command + COMMAND_DATA);
    uint32_t size = little_at(image, command + COMMAND_SIZE);
    if (size == 0)
      break;
    command += size;
  }
  return 0;
}

/* Its offset, or one beyond the file. */
static uint64_t find_blob(const struct image *image, uint64_t signature, uint32_t magic) {
  uint64_t entry = signature + SIGNATURE_FIRST_BLOB;
  for (uint32_t left = big_at(image, signature + SIGNATURE_BLOB_COUNT);
       left > 0 && entry < image->size; left--, entry += SIGNATURE_ENTRY_SIZE) {
    uint64_t blob = signature + big_at(image, entry);
    if (big_at(image, blob) == magic)
      return blob;
  }
  return image->size;
}

/* The entitlements are a property list in XML, where a value follows its key. */
static bool is_entitled(const struct image *image, uint64_t signature, const char *key) {
  uint64_t blob = find_blob(image, signature, ENTITLEMENTS_MAGIC);
  uint64_t size = big_at(image, blob + BLOB_SIZE);
  if (size > image->size - blob)
    return false;
  const char *end = image->bytes + blob + size;
  const char *value = memmem(image->bytes + blob, (size_t)size, key, strlen(key));
  if (value == NULL)
    return false;
  value += strlen(key);
  value = memchr(value, '<', (size_t)(end - value));
  return value != NULL && end - value >= 5 && memcmp(value, "<true", 5) == 0;
}

const char *signature_obstacle(const struct image *image) {
  uint64_t signature = find_signature(image);
  if (signature == 0)
    return NULL;
  uint64_t directory = find_blob(image, signature, DIRECTORY_MAGIC);
  uint32_t flags = big_at(image, directory + DIRECTORY_FLAGS);
  if (byte_at(image, directory + DIRECTORY_PLATFORM) != 0 || flags & FLAG_RESTRICT)
    return "is protected by macOS";
  bool is_open = is_entitled(image, signature, ".cs.allow-dyld-environment-variables</key>") &&
                 is_entitled(image, signature, ".cs.disable-library-validation</key>");
  return flags & FLAG_HARDENED && !is_open ? "has the hardened runtime" : NULL;
}
