// Splits CSV and TSV text into cells, by libcsv.
#ifndef MD_DATA_RECORDS_CSV_H
#define MD_DATA_RECORDS_CSV_H

#include "runtime/text/text.h"

typedef struct md_csv_row {
  int64_t line; // on which it starts
  size_t cell_count;
} md_csv_row;

// The cells are row by row, without their quotes and the spaces around them. Empty lines give no row.
typedef struct md_csv {
  md_span *cells;
  size_t cell_count;
  md_csv_row *rows;
  size_t row_count;
} md_csv;

// The result lives in `arena`. A quote that is never closed is an error, unless `is_partial`.
md_status md_csv_parse(md_arena *arena, const char *name, md_span text, char separator, bool is_partial,
                       md_csv *out);

#endif
