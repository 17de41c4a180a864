/* Function names from ELF symbol tables. dladdr() would not do: most callbacks are static. */
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "seam/symbol.h"
#include "unix.h"

/* Present in programs that have C++ in them. */
extern char *demangle(const char *name, char *out, size_t *size,
                      int *status) __asm__("__cxa_demangle") __attribute__((weak));

struct place {
  uintptr_t address; /* in memory; then, once `module` is found, as that file numbers it */
  const char *module;
};

struct image {
  const char *bytes;
  size_t size;
};

static int find_module(struct dl_phdr_info *module, size_t size, void *context) {
  (void)size;
  struct place *place = context;
  uintptr_t address = place->address - module->dlpi_addr;
  for (size_t i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
    if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz) {
      *place = (struct place){address, module->dlpi_name};
      return 1;
    }
  }
  return 0;
}

/* NULL unless all of the range is in the file, which may have changed since it was loaded. */
static const void *part_of(struct image image, uint64_t offset, uint64_t size, size_t alignment) {
  bool fits = offset <= image.size && size <= image.size - offset && offset % alignment == 0;
  return fits ? image.bytes + offset : NULL;
}

static const char *search_table(struct image image, const ElfW(Shdr) * table,
                                const ElfW(Shdr) * strings, uintptr_t address) {
  const ElfW(Sym) *symbols = part_of(image, table->sh_offset, table->sh_size, sizeof(void *));
  const char *names = part_of(image, strings->sh_offset, strings->sh_size, 1);
  if (!symbols || !names || strings->sh_size == 0 || names[strings->sh_size - 1] != '\0')
    return NULL;
  for (const ElfW(Sym) *at = symbols; at < symbols + table->sh_size / sizeof *at; at++)
    if (address - at->st_value < LARGER(at->st_size, 1) && ELF32_ST_TYPE(at->st_info) == STT_FUNC &&
        at->st_name < strings->sh_size)
      return names + at->st_name;
  return NULL;
}

static const char *search_image(struct image image, uintptr_t address) {
  const ElfW(Ehdr) *header = part_of(image, 0, sizeof *header, 1);
  if (!header)
    return NULL;
  const ElfW(Shdr) *sections =
      part_of(image, header->e_shoff, header->e_shnum * sizeof *sections, sizeof(void *));
  const char *found = NULL;
  for (size_t i = 0; sections && i < header->e_shnum && !found; i++) {
    const ElfW(Shdr) *table = &sections[i];
    if ((table->sh_type == SHT_SYMTAB || table->sh_type == SHT_DYNSYM) &&
        table->sh_link < header->e_shnum)
      found = search_table(image, table, &sections[table->sh_link], address);
  }
  return found;
}

static void write_symbol(const char *symbol, char *name, size_t size) {
  int status;
  bool mangled = demangle && strncmp(symbol, "_Z", 2) == 0;
  char *readable = mangled ? demangle(symbol, NULL, NULL, &status) : NULL;
  (void)snprintf(name, size, "%s", readable ? readable : symbol);
  free(readable);
}

static void search_file(const char *path, uintptr_t address, char *name, size_t size) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return;
  struct stat status;
  size_t length = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
  void *bytes = mmap(NULL, length, PROT_READ, MAP_PRIVATE, fd, 0);
  descriptor_close(fd);
  if (bytes == MAP_FAILED)
    return;
  const char *symbol = search_image((struct image){bytes, length}, address);
  if (symbol)
    write_symbol(symbol, name, size);
  munmap(bytes, length);
}

void symbol_name(any_function function, char *name, size_t size) {
  struct place place = {(uintptr_t)function, NULL};
  dl_iterate_phdr(find_module, &place);
  if (!place.module) {
    (void)snprintf(name, size, "0x%" PRIxPTR, place.address);
    return;
  }
  bool is_program = place.module[0] == '\0';
  const char *slash = strrchr(place.module, '/');
  const char *module = slash ? slash + 1 : place.module;
  (void)snprintf(name, size, "%s+0x%" PRIxPTR, is_program ? program_invocation_short_name : module,
                 place.address);
  search_file(is_program ? "/proc/self/exe" : place.module, place.address, name, size);
}
