#include "runtime/ops/geometry/maps.h"

#include "runtime/kernels/arithmetic/arithmetic.h"
#include "runtime/plan/execute.h"
#include "runtime/plan/steps/expression/expression.h"

md_plane md_plane_of(const md_tensor *tensor, int row_dim) {
  return (md_plane){md_tensor_bytes(tensor),
                    tensor->dtype,
                    {(int)tensor->shape[row_dim + 1], (int)tensor->shape[row_dim]},
                    {tensor->strides[row_dim + 1], tensor->strides[row_dim]}};
}

// The positions between each row and the next, as linked lists. Indices count from 1, so that 0 ends a list.
typedef struct row_lists {
  size_t *first; // for each row
  size_t *next;  // for each position
} row_lists;

static md_status read_listed(md_row_reader *reader, int width, int height, char *room, row_lists lists,
                             const md_point *positions, double *values) {
  const md_plane pair = {room, MD_FLOAT32, {width, 2}, {sizeof(float), width * (ptrdiff_t)sizeof(float)}};
  for (int row = 0; row < height - 1; row++) {
    if (lists.first[row]) MD_TRY(md_read_rows(reader, row, 2, room));
    for (size_t i = lists.first[row]; i; i = lists.next[i - 1])
      values[i - 1] =
          md_plane_at_as(&pair, MD_FLOAT32, (md_point){positions[i - 1].x, positions[i - 1].y - row});
  }
  return MD_OK;
}

static md_status read_formula(md_context *context, md_plan *plan, const md_point *positions, size_t count,
                              double *values) {
  const md_raster *raster = &plan->raster;
  md_pixels dense = md_dense_pixels(raster);
  size_t *links = md_alloc_zeroed(context, ((size_t)raster->height + count) * sizeof *links);
  char *room = links ? md_alloc(context, 2 * (size_t)dense.row_stride) : NULL;
  md_row_reader *reader = NULL;
  md_status status = room ? md_open_rows(context, plan, &reader) : MD_ERROR_MEMORY;
  if (status == MD_OK) {
    row_lists lists = {links, links + raster->height};
    for (size_t i = 0; i < count; i++) {
      size_t *first = &lists.first[md_first_of_two(positions[i].y, raster->height)];
      lists.next[i] = *first;
      *first = i + 1;
    }
    status = read_listed(reader, raster->width, raster->height, room, lists, positions, values);
  }
  md_close_rows(reader);
  md_free(room);
  md_free(links);
  return status;
}

md_status md_read_map(md_context *context, const md_tensor *map, const md_point *positions, size_t count,
                      double *values) {
  md_plan *plan = md_pending_plan(map);
  if (md_can_skip_rows(plan) && map->dtype == MD_FLOAT32 && md_tensor_is_whole(map) &&
      plan->raster.height == map->shape[0] && plan->raster.width == map->shape[1] && map->shape[0] > 1)
    return read_formula(context, plan, positions, count, values);
  MD_TRY(md_tensor_settle(context, map));
  md_plane plane = md_plane_of(map, 0);
  for (size_t i = 0; i < count; i++) values[i] = md_plane_at(&plane, positions[i]);
  return MD_OK;
}

static bool is_continuous(const md_instruction *instruction) {
  static const md_arithmetic continuous[] = {MD_OP_ADD,     MD_OP_SUB,     MD_OP_MUL,   MD_OP_DIV,  MD_OP_POW,
                                             MD_OP_MINIMUM, MD_OP_MAXIMUM, MD_OP_CLAMP, MD_OP_NEG,  MD_OP_ABS,
                                             MD_OP_SQUARE,  MD_OP_LERP,    MD_OP_HYPOT, MD_OP_SQRT, MD_OP_EXP,
                                             MD_OP_SIN,     MD_OP_COS,     MD_OP_ATAN,  MD_OP_TANH};
  md_instruction_kind kind = instruction->kind;
  if (kind == MD_DO_CONSTANT || kind == MD_DO_COLUMN || kind == MD_DO_ROW) return true;
  if (!md_dtype_is_float(instruction->dtype)) return false;
  for (size_t i = 0; kind == MD_DO_ARITHMETIC && i < sizeof continuous / sizeof *continuous; i++)
    if (instruction->op == continuous[i]) return true;
  return kind == MD_DO_CAST;
}

static bool is_continuous_formula(const md_tensor *map) {
  const md_plan *plan = md_pending_plan(map);
  if (!plan || plan->step != &md_expression_step) return false;
  const md_expression *expression = (const void *)plan->params;
  for (int i = 0; i < expression->count; i++)
    if (!is_continuous(&MD_INSTRUCTIONS_OF(expression)[i])) return false;
  return true;
}

md_status md_find_map_jumps(md_context *context, const md_tensor *map, double unit, md_jumps *jumps) {
  if (is_continuous_formula(map)) return MD_OK;
  md_tensor floats = {0};
  MD_TRY(md_tensor_dense(context, map, MD_FLOAT32, &floats));
  md_status status = md_jumps_scan(context, jumps, &floats, unit);
  md_tensor_release(&floats);
  return status;
}
