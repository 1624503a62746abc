#include "runtime/os/segments.h"

#include <link.h>

typedef struct segment {
  const char *start; // until it is found, the address to look for
  size_t size;
} segment;

static int find_segment(struct dl_phdr_info *object, size_t object_size, void *user) {
  (void)object_size;
  segment *found = user;
  for (int i = 0; i < object->dlpi_phnum && !found->size; i++) {
    const ElfW(Phdr) *header = &object->dlpi_phdr[i];
    size_t offset = (size_t)found->start - (object->dlpi_addr + header->p_vaddr);
    if (header->p_type == PT_LOAD && offset < header->p_memsz)
      *found = (segment){found->start - offset, header->p_memsz};
  }
  return found->size > 0;
}

size_t md_loaded_segment(const void *address, const char **start) {
  segment found = {address};
  dl_iterate_phdr(find_segment, &found);
  *start = found.start;
  return found.size;
}
