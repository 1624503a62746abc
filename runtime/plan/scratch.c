#include "runtime/plan/scratch.h"

#include <string.h>

void *md_step_scratch(md_step_run *run, size_t size) {
  char *block = md_alloc(run->context, MD_SLACK + size);
  if (!block) return NULL;
  memcpy(block, &run->scratch, sizeof run->scratch);
  run->scratch = block;
  return block + MD_SLACK;
}

void md_free_step_scratch(md_step_run *run) {
  while (run->scratch) {
    void *block = run->scratch;
    memcpy(&run->scratch, block, sizeof run->scratch);
    md_free(block);
  }
}
