/* --embedded: preloads the library that switches a program, and tells it which program. */

#include "xuv-run.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

static const Elf64_Ehdr *header_of(const struct image *image) {
  const Elf64_Ehdr *header = IMAGE_ARRAY(image, 0, 1, Elf64_Ehdr);
  return header != NULL && header->e_ident[EI_CLASS] == ELFCLASS64 ? header : NULL;
}

struct image embedded_dynamic_names(const struct image *program) {
  const Elf64_Ehdr *header = header_of(program);
  const Elf64_Shdr *sections =
      header != NULL ? IMAGE_ARRAY(program, header->e_shoff, header->e_shnum, Elf64_Shdr) : NULL;
  for (size_t i = 0; sections != NULL && i < header->e_shnum; i++) {
    if (sections[i].sh_type != SHT_DYNSYM || sections[i].sh_link >= header->e_shnum)
      continue;
    const Elf64_Shdr *names = &sections[sections[i].sh_link];
    if (IMAGE_ARRAY(program, names->sh_offset, names->sh_size, char) != NULL)
      return (struct image){program->bytes + names->sh_offset, names->sh_size};
  }
  return (struct image){program->bytes, 0};
}

/* The file name of a 64-bit program's dynamic loader, or "". It is never freed. */
static const char *loader_of(const char *path) {
  struct image image;
  if (!image_map(&image, path))
    fail(EXIT_CANNOT_RUN, "cannot read %s: %s", path, strerror(errno));
  const Elf64_Ehdr *header = header_of(&image);
  const Elf64_Phdr *segments =
      header != NULL ? IMAGE_ARRAY(&image, header->e_phoff, header->e_phnum, Elf64_Phdr) : NULL;
  for (size_t i = 0; segments != NULL && i < header->e_phnum; i++) {
    size_t size = segments[i].p_type == PT_INTERP ? segments[i].p_filesz : 0;
    const char *name = IMAGE_ARRAY(&image, segments[i].p_offset, size, char);
    if (name != NULL && size > 0 && name[size - 1] == '\0')
      return strrchr(name, '/') != NULL ? strrchr(name, '/') + 1 : name;
  }
  return "";
}

static void name_program(const char *program) {
  if (strcmp(loader_of(program), loader_of("/proc/self/exe")) != 0)
    fail(EXIT_CANNOT_RUN,
         "%s is linked statically, or for another processor or C library, so it cannot load xuv",
         program);
  if (getuid() != 0 && getxattr(program, "security.capability", NULL, 0) > 0)
    fail(EXIT_CANNOT_RUN, "%s has capabilities, so the loader would ignore xuv", program);
  char *path = realpath(program, NULL);
  if (path == NULL)
    fail(EXIT_CANNOT_RUN, "%s: %s", program, strerror(errno));
  environment_set("XUV_EMBEDDED", path);
  free(path);
}

void embedded_prepare(const char *program) {
  if (access("/proc/self/exe", F_OK) != 0)
    fail(EXIT_OWN_FAILURE, "--embedded needs /proc");
  environment_preload("embedded/" EMBEDDED_NAME, EMBEDDED_NAME);
  if (program != NULL) {
    name_program(program);
    return;
  }
  char *id = text_format("%ld", (long)getpid());
  environment_set("XUV_EMBEDDED", id);
  free(id);
}
