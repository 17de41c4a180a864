/* usage: sign FILE thin|universal FLAGS PLATFORM ENTITLEMENTS
 * Writes a Mach-O program that has nothing but a code signature, laid out as in Apple's headers. */
#include <arpa/inet.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static FILE *file;

static void put(const uint32_t *words, size_t size, int is_big_endian) {
  for (size_t i = 0; i < size / sizeof *words; i++) {
    uint32_t word = htonl(is_big_endian ? words[i] : __builtin_bswap32(words[i]));
    (void)fwrite(&word, sizeof word, 1, file);
  }
}

#define BIG(...) put((uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}), 1)
#define LITTLE(...) put((uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}), 0)

int main(int argc, char **argv) {
  file = argc == 6 ? fopen(argv[1], "wb") : NULL;
  if (file == NULL)
    return EXIT_FAILURE;
  uint32_t flags = (uint32_t)strtoul(argv[3], NULL, 0);
  uint32_t platform = (uint32_t)strtoul(argv[4], NULL, 0);
  uint32_t length = (uint32_t)strlen(argv[5]);
  if (strcmp(argv[2], "universal") == 0)
    BIG(0xcafebabe, 1, 0x100000c, 0, 28, 152 + length, 0);
  LITTLE(0xfeedfacf, 0x100000c, 0, 2, 2, 40, 0, 0);
  LITTLE(0x1b, 24, 0, 0, 0, 0); /* LC_UUID */
  LITTLE(0x1d, 16, 72, 80 + length);
  BIG(0xfade0cc0, 80 + length, 2, 0, 28, 5, 72);
  BIG(0xfade0c02, 44, 0x20001, flags, 0, 0, 0, 0, 0, 0x2002000c | platform << 8, 0);
  BIG(0xfade7171, 8 + length);
  return fputs(argv[5], file) < 0 || fclose(file) != 0 || chmod(argv[1], 0755) != 0;
}
