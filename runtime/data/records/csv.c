#include "runtime/data/records/csv.h"

#include "runtime/core/numbers.h"

#include <csv.h>
#include <inttypes.h>
#include <string.h>

typedef struct parser {
  md_arena *arena;
  md_csv *table;
  md_csv_row row; // the open one
  int64_t line;
  int last_end;
} parser;

static void on_cell(void *text, size_t length, void *user) {
  parser *p = user;
  md_span cell = {length ? md_arena_text_n(p->arena, text, length) : "", length};
  if (*p->arena->status != MD_OK) return;
  if (p->row.cell_count++ == 0) p->row.line = p->line;
  for (size_t i = 0; i < length; i++) p->line += cell.text[i] == '\n';
  MD_APPEND(p->arena, p->table->cells, p->table->cell_count, cell);
}

static void on_line_end(int end, void *user) {
  parser *p = user;
  p->line += end != '\n' || p->last_end != '\r' || p->row.cell_count > 0;
  p->last_end = end;
  if (p->row.cell_count > 0) MD_APPEND(p->arena, p->table->rows, p->table->row_count, p->row);
  p->row = (md_csv_row){0};
}

md_status md_csv_parse(md_arena *arena, const char *name, md_span text, char separator, bool is_partial,
                       md_csv *out) {
  *out = (md_csv){0};
  parser p = {arena, out, .line = 1};
  struct csv_parser library;
  csv_init(&library, CSV_REPALL_NL | CSV_STRICT_FINI);
  csv_set_delim(&library, (unsigned char)separator);
  csv_set_blk_size(&library, MD_MAX(text.length / 16, 4096)); // its buffer grows by this much at a time
  bool is_read = csv_parse(&library, text.text, text.length, on_cell, on_line_end, &p) == text.length;
  csv_set_opts(&library, is_partial ? 0 : CSV_STRICT | CSV_STRICT_FINI);
  bool is_closed = is_read && csv_fini(&library, on_cell, on_line_end, &p) == 0;
  csv_free(&library);
  MD_TRY(*arena->status);
  if (!is_read) return md_fail(arena->context, MD_ERROR_MEMORY, "not enough memory");
  if (is_closed) return MD_OK;
  return md_fail(arena->context, MD_ERROR_FORMAT,
                 "%s:%" PRId64 ": a quote (\") opens here and is never closed", name, p.line);
}
