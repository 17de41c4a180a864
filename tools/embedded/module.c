/* Finds the module that has libuv in it, and reads the symbol tables of its file. */
#include "embedded.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

struct sections {
  const Elf64_Shdr *list;
  size_t count;
};

/* False unless the symbol is a function that lies within a section of code. */
static bool locate(struct function *function, const Elf64_Sym *symbol, struct sections sections,
                   uintptr_t base) {
  if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx >= sections.count)
    return false;
  const Elf64_Shdr *home = &sections.list[symbol->st_shndx];
  uint64_t offset = symbol->st_value - home->sh_addr;
  if (!(home->sh_flags & SHF_EXECINSTR) || offset >= home->sh_size)
    return false;
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers. */
  function->code = (unsigned char *)(base + symbol->st_value);
  function->size = symbol->st_size;
  function->limit = home->sh_size - offset;
  function->is_local = ELF64_ST_BIND(symbol->st_info) == STB_LOCAL;
  return function->size <= function->limit;
}

static void visit_table(const struct module *module, struct sections sections,
                        const Elf64_Shdr *table, function_visitor *visit, void *context) {
  const Elf64_Shdr *text = &sections.list[table->sh_link < sections.count ? table->sh_link : 0];
  size_t count = table->sh_size / sizeof(Elf64_Sym);
  const Elf64_Sym *symbols = IMAGE_ARRAY(&module->image, table->sh_offset, count, Elf64_Sym);
  const char *names = IMAGE_ARRAY(&module->image, text->sh_offset, text->sh_size, char);
  if (symbols == NULL || names == NULL || text->sh_size == 0 || names[text->sh_size - 1] != '\0')
    refuse("a symbol table of %s is damaged", module->path);

  const Elf64_Sym *last_file = symbols + count;
  while (last_file > symbols && ELF64_ST_TYPE((--last_file)->st_info) != STT_FILE)
    continue;

  const char *source = "";
  for (const Elf64_Sym *symbol = symbols; symbol < symbols + count; symbol++) {
    struct function function = {.name =
                                    symbol->st_name < text->sh_size ? names + symbol->st_name : ""};
    /* GCC's link-time units have this name or none. So has the linker's own, which comes last. */
    if (ELF64_ST_TYPE(symbol->st_info) == STT_FILE)
      source = *function.name == '\0' && symbol != last_file ? "<artificial>" : function.name;
    if (!locate(&function, symbol, sections, module->base))
      continue;
    function.source = function.is_local ? source : "";
    visit(&function, context);
  }
}

void module_visit(const struct module *module, function_visitor *visit, void *context) {
  const Elf64_Ehdr *header = IMAGE_ARRAY(&module->image, 0, 1, Elf64_Ehdr);
  if (header == NULL)
    return;
  struct sections sections = {
      IMAGE_ARRAY(&module->image, header->e_shoff, header->e_shnum, Elf64_Shdr), header->e_shnum};
  for (size_t i = 0; sections.list != NULL && i < sections.count; i++) {
    if (sections.list[i].sh_type == SHT_SYMTAB || sections.list[i].sh_type == SHT_DYNSYM)
      visit_table(module, sections, &sections.list[i], visit, context);
  }
}

struct findings {
  bool has_loop, is_xuv;
};

static void look_for_libuv(const struct function *function, void *context) {
  struct findings *findings = context;
  findings->has_loop |= has_prefix(function->name, "uv_run") &&
                        (function->name[6] == '\0' || function->name[6] == '.');
  findings->has_loop |= has_prefix(function->name, "uv__io_"); /* uv_run() may be inlined away. */
  findings->is_xuv |= has_prefix(function->name, "xuv_");
}

static bool map_if_it_has_libuv(struct module *module) {
  if (!image_map(&module->image, module->path))
    refuse("cannot read %s: %s", module->path, strerror(errno));
  struct findings findings = {false, false};
  module_visit(module, look_for_libuv, &findings);
  if (findings.has_loop && !findings.is_xuv)
    return true;
  image_unmap(&module->image);
  return false;
}

/* Far cheaper than reading the library's tables. */
static bool exports_libuv(const char *path) {
  void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (library == NULL)
    return false;
  void *run = dlsym(library, "uv_run");
  Dl_info owner;
  bool is_own = run != NULL && dladdr(run, &owner) != 0 && strcmp(owner.dli_fname, path) == 0;
  dlclose(library);
  return is_own;
}

bool module_find(struct module *module) {
  struct link_map *program;
  if (dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, (void *)&program) != 0)
    refuse("%s", dlerror());
  *module = (struct module){.path = "/proc/self/exe", .base = program->l_addr};
  bool found = map_if_it_has_libuv(module);

  for (const struct link_map *library = program->l_next; library; library = library->l_next) {
    struct module other = {.path = library->l_name, .base = library->l_addr};
    if (!exports_libuv(other.path) || !map_if_it_has_libuv(&other))
      continue;
    if (found)
      refuse("it has a second libuv, in %s", other.path);
    *module = other;
    found = true;
  }
  (void)dlerror(); /* The program is not to find an error of ours there. */
  return found;
}
