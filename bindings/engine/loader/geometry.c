#include "bindings/engine/loader/geometry.h"

#include "runtime/core/numbers.h"
#include "runtime/geometry/follow.h"
#include "runtime/text/paths.h"

#include <math.h>
#include <string.h>

static bool agrees(const md_row_geometry *row, const md_placement *other) {
  for (int i = 0; i < 9; i++)
    if (fabs(row->matrix[i / 3][i % 3] - other->matrix[i / 3][i % 3]) > 1e-9) return false;
  return md_same_size(row->size, other->size);
}

static md_row_geometry lose(md_row_geometry row, const char *in, const char *because) {
  row.lost_in = in;
  row.lost_because = because;
  return row;
}

md_row_geometry md_row_geometry_of(const md_fields *results, uint64_t origin, md_size source) {
  md_row_geometry row = {.source = source};
  bool is_first = true;
  MD_EACH(const md_field, field, results->all, results->count) {
    if (field->role != MD_ROLE_PICTURE || field->tensor->ndim < 2) continue;
    const int64_t *sides = field->tensor->shape + field->tensor->ndim - 2;
    md_placement own = md_placement_of(field->tensor);
    if (is_first) row.size = own.origin ? own.size : (md_size){(int)sides[0], (int)sides[1]};
    if (own.origin != origin)
      return lose(row, "the recipe", "makes a new picture, or moves pixels in a way that has no mapping");
    if (own.lost_in) return lose(row, own.lost_in, own.lost_because);
    if (own.doubts.mixtures) return lose(row, "the recipe", "mixes pictures that were moved differently");
    if (!is_first && !agrees(&row, &own))
      return lose(row, "the recipe", "gives several pictures that were moved differently");
    memcpy(row.matrix, own.matrix, sizeof row.matrix);
    is_first = false;
  }
  return is_first ? lose(row, "the recipe", "gives no picture") : row;
}

static void *new_field(md_context *context, md_value *table, const char *name, md_dtype dtype, int ndim,
                       const int64_t *shape) {
  md_tensor *tensor = md_value_set_tensor(context, md_value_field(context, table, name));
  return tensor && md_tensor_new(context, dtype, ndim, shape, tensor) == MD_OK ? md_tensor_bytes(tensor)
                                                                               : NULL;
}

static md_status note_loss(md_context *context, md_value *lost, int row, const md_row_geometry *geometry) {
  md_entry *entry = md_value_add_entry(context, lost);
  if (!entry) return MD_ERROR_MEMORY;
  entry->key = md_integer(row + 1);
  return md_value_set_text(context, &entry->value,
                           md_path_format("%s %s", geometry->lost_in, geometry->lost_because).text);
}

md_status md_describe_geometry(md_context *context, const md_row_geometry *rows, int count, md_value *table) {
  *table = md_table();
  int64_t(*sizes)[2] = new_field(context, table, "sizes", MD_INT64, 2, (int64_t[]){count, 2});
  int64_t(*sources)[2] = new_field(context, table, "source_sizes", MD_INT64, 2, (int64_t[]){count, 2});
  double(*matrices)[9] = new_field(context, table, "matrices", MD_FLOAT64, 3, (int64_t[]){count, 3, 3});
  md_value *lost = md_value_field(context, table, "lost");
  if (!sizes || !sources || !matrices || !lost) return MD_ERROR_MEMORY;
  *lost = md_table();
  for (int i = 0; i < count; i++) {
    const md_row_geometry *row = &rows[i];
    sizes[i][0] = row->size.height, sizes[i][1] = row->size.width;
    sources[i][0] = row->source.height, sources[i][1] = row->source.width;
    for (int at = 0; at < 9; at++) matrices[i][at] = row->lost_in ? NAN : row->matrix[at / 3][at % 3];
    if (row->lost_in) MD_TRY(note_loss(context, lost, i, row));
  }
  return MD_OK;
}
