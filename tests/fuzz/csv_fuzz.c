// Any bytes as CSV. The rows must account for all cells, and follow one another within the text's lines.
#include "runtime/data/records/csv.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(const md_csv *table, size_t size) {
  size_t cells = 0;
  int64_t line = 1;
  for (const md_csv_row *row = table->rows; cells < table->cell_count; row++) {
    if (row == table->rows + table->row_count || row->line < line || row->line > (int64_t)size) abort();
    cells += row->cell_count;
    line = row->line;
  }
  if (cells != table->cell_count) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  md_context context;
  if (md_context_init(&context, &(md_heap_options){.unpooled = true}) != MD_OK) return 0;
  for (const char *separator = ",;\t"; *separator; separator++) {
    md_status status = MD_OK;
    md_arena arena = {&context, &status};
    md_csv table;
    if (md_csv_parse(&arena, "input", (md_span){(const char *)data, size}, *separator, size % 2, &table) ==
        MD_OK)
      check(&table, size);
    md_arena_release(&arena);
  }
  md_context_release(&context);
  return 0;
}
