/* Rewrites the program's import address table, as the PE format lays it out. */
#include "imports_win.h"

static any_import *find_slot(const char *name) {
  char *base = (char *)GetModuleHandleW(NULL);
  const IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)(void *)base)->e_lfanew);
  DWORD table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  for (const IMAGE_IMPORT_DESCRIPTOR *dll = (void *)(base + table); dll->Name; dll++) {
    const IMAGE_THUNK_DATA *names = (void *)(base + dll->OriginalFirstThunk);
    for (size_t i = 0; names[i].u1.AddressOfData; i++) {
      const char *entry = base + names[i].u1.AddressOfData;
      if (!IMAGE_SNAP_BY_ORDINAL(names[i].u1.Ordinal) &&
          strcmp(entry + offsetof(IMAGE_IMPORT_BY_NAME, Name), name) == 0)
        return (any_import *)(void *)(base + dll->FirstThunk) + i;
    }
  }
  FAIL("this program does not import %s", name);
}

any_import replace_import(const char *name, any_import replacement) {
  any_import *slot = find_slot(name);
  any_import real = *slot;
  DWORD protection;
  EXPECT(VirtualProtect((void *)slot, sizeof *slot, PAGE_READWRITE, &protection));
  *slot = replacement;
  return real;
}
