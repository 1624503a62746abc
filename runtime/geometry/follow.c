#include "runtime/geometry/follow.h"

#include "runtime/core/numbers.h"
#include "runtime/geometry/alignment.h"
#include "runtime/geometry/projection.h"

#include <math.h>
#include <string.h>

static const md_placement unknown = {0};

// ---- The record

static int64_t extent(const md_tensor *tensor, int from_end) {
  return tensor->ndim + from_end >= 0 ? tensor->shape[tensor->ndim + from_end] : -1;
}

static bool is_flattened(const md_placement *placement) {
  return md_places_pixels(placement) && placement->row_dim == placement->column_dim;
}

// Labels that were given another canvas have been moved by hand.
static bool describes(const md_placement *placement, const md_tensor *tensor) {
  md_size size = placement->size;
  if (md_type_has(tensor->meta.type, MD_TRAIT_COORDINATES))
    return !md_places_pixels(placement) && md_same_size(size, tensor->meta.canvas);
  if (!md_places_pixels(placement)) return tensor->meta.type == MD_TENSOR;
  if (is_flattened(placement)) return extent(tensor, placement->row_dim) == (int64_t)size.height * size.width;
  return extent(tensor, placement->row_dim) == size.height &&
         extent(tensor, placement->column_dim) == size.width;
}

// A write shows in every view, so the storage counts it. A handle's counts are relative to its storage's.
md_placement md_placement_of(const md_tensor *tensor) {
  if (!tensor->placement.origin || !describes(&tensor->placement, tensor)) return unknown;
  md_placement placement = tensor->placement;
  placement.doubts.writes += tensor->storage->doubts.writes;
  placement.doubts.patches += tensor->storage->doubts.patches;
  placement.doubts.mixtures += tensor->storage->doubts.mixtures;
  return placement;
}

void md_set_placement(md_tensor *tensor, const md_placement *placement) {
  tensor->placement = *placement;
  tensor->placement.doubts.writes -= tensor->storage->doubts.writes;
  tensor->placement.doubts.patches -= tensor->storage->doubts.patches;
  tensor->placement.doubts.mixtures -= tensor->storage->doubts.mixtures;
}

void md_start_placement(md_tensor *tensor, uint64_t origin) {
  md_placement placement = {origin, .matrix = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  int64_t height = extent(tensor, -2), width = extent(tensor, -1);
  if (md_type_has(tensor->meta.type, MD_TRAIT_COORDINATES)) {
    placement.size = tensor->meta.canvas;
  } else if (height > 0 && width > 0 && MD_MAX(height, width) <= INT32_MAX) {
    placement.size = (md_size){(int)height, (int)width};
    placement.row_dim = -2;
    placement.column_dim = -1;
  } else {
    placement.origin = 0;
  }
  placement.source = placement.size;
  md_set_placement(tensor, &placement);
}

void md_placement_map(md_placement *placement, const md_mapping *mapping) {
  md_projection before, move;
  memcpy(before.at, placement->matrix, sizeof before.at);
  memcpy(move.at, mapping->matrix, sizeof move.at);
  md_projection after = md_projection_then(before, move);
  memcpy(placement->matrix, after.at, sizeof after.at);
  placement->size = mapping->canvas;
}

void md_placement_lose(md_placement *placement, const char *name, const char *because) {
  placement->losses++;
  if (placement->lost_in) return;
  placement->lost_in = name;
  placement->lost_because = because;
}

void md_placement_bend(md_placement *placement, uint64_t digest, const char *name) {
  placement->bends += digest | 1;
  md_placement_lose(placement, name, "bends the picture");
}

// ---- One axis

typedef enum axis { ROWS, COLUMNS, NEITHER } axis;

static axis axis_of(const md_placement *placement, const md_tensor *tensor, int dim) {
  int from_end = dim - tensor->ndim;
  return from_end == placement->row_dim ? ROWS : from_end == placement->column_dim ? COLUMNS : NEITHER;
}

static int length_along(const md_placement *placement, axis along) {
  return along == ROWS ? placement->size.height : placement->size.width;
}

// Positions along the axis become position * scale + shift, on a side of `length`.
static void move_along(md_placement *placement, axis along, double scale, double shift, int64_t length) {
  if (is_flattened(placement) || length < 1 || length > INT32_MAX) placement->origin = 0;
  md_size size = placement->size;
  md_mapping mapping = along == ROWS
                           ? md_axis_mapping(1, 0, scale, shift, (md_size){(int)length, size.width})
                           : md_axis_mapping(scale, shift, 1, 0, (md_size){size.height, (int)length});
  md_placement_map(placement, &mapping);
}

static void slice_along(md_placement *placement, axis along, int64_t first, int64_t count, int64_t step) {
  double edge = (double)(step < 0 ? first + 1 : first); // read backwards, a pixel begins at its far side
  move_along(placement, along, 1 / (double)step, -edge / (double)step, count);
}

// ---- Views

// Choosing or reordering objects moves none of them. Whoever takes their numbers apart is moving them by
// hand.
static bool is_coordinate_dim(const md_placement *placement, const md_tensor *tensor, int dim) {
  return !md_places_pixels(placement) && dim == tensor->ndim - 1;
}

void md_follow_narrow(md_tensor *tensor, int dim, int64_t first, int64_t count, int64_t step) {
  md_placement *placement = &tensor->placement;
  if (!placement->origin || (count == tensor->shape[dim] && step == 1)) return;
  axis along = axis_of(placement, tensor, dim);
  if (is_coordinate_dim(placement, tensor, dim) || !describes(placement, tensor)) placement->origin = 0;
  else if (along != NEITHER) slice_along(placement, along, first, count, step);
}

static void reorder(md_placement *placement, int old_ndim, int ndim, const int *order) {
  if (!md_places_pixels(placement)) {
    if (ndim == 0 || order[ndim - 1] != old_ndim - 1) placement->origin = 0;
    return;
  }
  int rows = 0, columns = 0;
  for (int dim = 0; dim < ndim; dim++) {
    if (order[dim] == old_ndim + placement->row_dim) rows = dim - ndim;
    if (order[dim] == old_ndim + placement->column_dim) columns = dim - ndim;
  }
  if (!rows || !columns) placement->origin = 0;
  md_size size = placement->size;
  if (rows > columns)
    md_placement_map(placement, &(md_mapping){{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}, {size.width, size.height}});
  placement->row_dim = MD_MIN(rows, columns);
  placement->column_dim = MD_MAX(rows, columns);
}

void md_follow_dimensions(md_tensor *tensor, int ndim, const int *order) {
  if (tensor->placement.origin) reorder(&tensor->placement, tensor->ndim, ndim, order);
}

// ---- One input

void md_follow_copy(md_tensor *out, const md_tensor *input) {
  md_placement placement = md_placement_of(input);
  md_set_placement(out, &placement);
}

// The number of elements that a step along `from_end` skips, in the order of the shape.
static int64_t dense_stride(const md_tensor *tensor, int from_end) {
  int64_t stride = 1;
  for (int dim = from_end + 1; dim < 0; dim++) stride *= extent(tensor, dim);
  return stride;
}

// The dimension, from the end, with that length and dense stride; or 0.
static int find_dim(const md_tensor *tensor, int64_t length, int64_t stride) {
  for (int dim = -1; dim >= -tensor->ndim; dim--)
    if (extent(tensor, dim) == length && dense_stride(tensor, dim) == stride) return dim;
  return 0;
}

void md_follow_reshape(md_tensor *out, const md_tensor *input) {
  md_placement placement = md_placement_of(input);
  if (placement.origin && md_places_pixels(&placement)) {
    int64_t height = placement.size.height, width = placement.size.width;
    int64_t across = dense_stride(input, placement.column_dim);
    int64_t down = is_flattened(&placement) ? across * width : dense_stride(input, placement.row_dim);
    int rows = find_dim(out, height, down), columns = find_dim(out, width, across);
    int both = down == across * width ? find_dim(out, height * width, across) : 0;
    bool is_recut = down == width && out->ndim >= 2 && extent(out, -2) * extent(out, -1) == height * width;
    if (rows && columns && rows < columns) {
      placement.row_dim = rows;
      placement.column_dim = columns;
    } else if (both) {
      placement.row_dim = placement.column_dim = both;
    } else if (is_recut && !is_flattened(&placement) && out->ndim == input->ndim &&
               extent(out, -1) <= INT32_MAX) {
      // The rows are cut at another length, as when H x W is taken for W x H.
      md_placement_bend(&placement, md_random_mix((uint64_t)extent(out, -1)), "reshape");
      placement.size = (md_size){(int)extent(out, -2), (int)extent(out, -1)};
      placement.doubts.patches++;
    } else {
      placement = unknown;
    }
  } else if (extent(out, -1) != extent(input, -1)) {
    placement = unknown;
  }
  md_set_placement(out, &placement);
}

void md_follow_reduction(md_tensor *out, const md_tensor *input, unsigned dims) {
  md_placement placement = md_placement_of(input);
  int order[MD_MAX_DIMS], ndim = 0;
  for (int dim = 0; dim < input->ndim; dim++) {
    if (!(dims >> dim & 1)) order[ndim++] = dim;
    else if (out->ndim == input->ndim) order[ndim++] = -1;
  }
  if (md_places_pixels(&placement)) reorder(&placement, input->ndim, ndim, order);
  else placement = unknown;
  md_set_placement(out, &placement);
}

// A colour matrix: it is applied to H x W x C, to HW x C, or from the left to C x HW.
void md_follow_product(md_tensor *out, const md_tensor *left, const md_tensor *right) {
  md_placement placement = md_placement_of(left), second = md_placement_of(right);
  if (placement.column_dim >= -1 || right->ndim != 2)
    placement = second.row_dim == -1 && right->ndim >= 2 ? second : unknown;
  md_set_placement(out, &placement);
}

void md_follow_cycle(md_tensor *out, const md_tensor *input, int dim, int64_t first, int64_t repeats) {
  md_placement placement = md_placement_of(input);
  axis along = axis_of(&placement, input, dim);
  int64_t length = input->shape[dim], count = out->shape[dim];
  if (is_coordinate_dim(&placement, input, dim)) {
    placement = unknown;
  } else if (along != NEITHER) {
    // A roll is taken for the shift of its larger part.
    int64_t shift = 2 * first < length ? -first : length - first;
    move_along(&placement, along, (double)repeats, (double)shift, count);
    if (first) md_placement_lose(&placement, "roll", "wraps the picture around");
    if (count > length * repeats) {
      md_placement_lose(&placement, "tile", "shows parts of the picture more than once");
      placement.doubts.patches++;
    }
  }
  md_set_placement(out, &placement);
}

// ---- Several inputs

static void take_doubts(md_placement *placement, const md_placement *other) {
  md_doubts *own = &placement->doubts;
  own->writes = MD_MAX(own->writes, other->doubts.writes);
  own->patches = MD_MAX(own->patches, other->doubts.patches);
  own->mixtures = MD_MAX(own->mixtures, other->doubts.mixtures);
  own->excuses = MD_MAX(own->excuses, other->doubts.excuses);
  uint32_t losses = MD_MAX(placement->losses, other->losses);
  if (other->lost_in) md_placement_lose(placement, other->lost_in, other->lost_because);
  placement->losses = losses;
}

// A sample is a source before anything that is drawn for it, and its pictures are before its labels.
static bool is_older(const md_placement *a, const md_placement *b) {
  return a->origin && (!b->origin || a->origin < b->origin);
}

// Lays `other` over the same pixels. Of two sources, the older one counts.
static void mix(md_placement *placement, const md_placement *other, const char *name) {
  if (is_older(other, placement)) {
    *placement = *other;
  } else if (other->origin && other->origin == placement->origin) {
    take_doubts(placement, other);
    if (md_placements_coincide(placement, other)) return;
    md_placement_lose(placement, name, "mixes pictures that were moved differently");
    placement->doubts.mixtures++;
  }
}

void md_follow_elements(md_tensor *out, const md_tensor *const *inputs, int count, const char *name) {
  md_placement placement = unknown;
  for (int i = 0; i < count; i++) {
    if (!inputs[i] || !inputs[i]->placement.origin) continue;
    md_placement own = md_placement_of(inputs[i]);
    if (md_places_pixels(&own) && describes(&own, out)) mix(&placement, &own, name);
  }
  md_set_placement(out, &placement);
}

// Where a part stands in the result of a join, in which it starts at `offset`.
static md_placement place_part(const md_tensor *out, const md_tensor *part, int dim, bool stacks,
                               int64_t offset) {
  md_placement placement = md_placement_of(part);
  if (stacks) {
    int order[MD_MAX_DIMS];
    for (int i = 0; i < out->ndim; i++) order[i] = i < dim ? i : i == dim ? -1 : i - 1;
    reorder(&placement, part->ndim, out->ndim, order);
  } else if (is_coordinate_dim(&placement, out, dim)) {
    placement = unknown;
  } else if (axis_of(&placement, out, dim) != NEITHER) {
    move_along(&placement, axis_of(&placement, out, dim), 1, (double)offset, out->shape[dim]);
  }
  return placement;
}

// Pieces side by side stand where the largest does. Channels or frames are mixed, since they share their
// pixels. Coordinates keep a record only if all have the same.
void md_follow_join(md_tensor *out, const md_tensor *const *parts, size_t count, int dim, bool stacks) {
  md_placement whole = unknown;
  int64_t offset = 0, largest = 0;
  bool has_strangers = false, is_patched = false;
  for (size_t i = 0; i < count; i++) {
    if (md_tensor_count(parts[i]) == 0) continue;
    int64_t length = stacks ? 1 : parts[i]->shape[dim];
    md_placement part = place_part(out, parts[i], dim, stacks, offset);
    offset += length;
    has_strangers |= !part.origin || (whole.origin && part.origin != whole.origin);
    if (!part.origin) continue;
    if (axis_of(&part, out, dim) == NEITHER) {
      mix(&whole, &part, "joining");
      continue;
    }
    md_placement other = part;
    if (is_older(&part, &whole) || (part.origin == whole.origin && length > largest)) {
      other = whole;
      whole = part;
      largest = length;
    }
    if (other.origin != whole.origin) continue;
    take_doubts(&whole, &other);
    is_patched |= !md_placements_coincide(&whole, &other);
  }
  if (has_strangers && !md_places_pixels(&whole)) whole = unknown;
  if (is_patched || (has_strangers && axis_of(&whole, out, dim) != NEITHER))
    md_placement_lose(&whole, "cat", "makes one picture of several");
  whole.doubts.patches += is_patched;
  md_set_placement(out, &whole);
}

static bool covers_half(md_size part, md_size whole) {
  return 2.0 * part.height * part.width >= (double)whole.height * whole.width;
}

static bool is_upright(const md_placement *placement) {
  return placement->origin && placement->row_dim == -2 && placement->column_dim == -1;
}

static md_size sides_of(const md_tensor *tensor) {
  return (md_size){(int)extent(tensor, -2), (int)extent(tensor, -1)};
}

// The record of a patch that lies at (top, left) of `canvas`. One of another source is a sticker, which says
// nothing about the picture under it, unless it covers most of that.
static md_placement place_patch(const md_tensor *patch, const md_placement *under, md_size canvas, double top,
                                double left) {
  md_placement placement = md_placement_of(patch);
  if (!is_upright(&placement) || (placement.origin != under->origin && !covers_half(placement.size, canvas)))
    return unknown;
  md_mapping shift = md_axis_mapping(1, left, 1, top, canvas);
  md_placement_map(&placement, &shift);
  return placement;
}

void md_follow_paste(md_tensor *out, const md_tensor *under, const md_tensor *patch, int top, int left) {
  md_placement placement = md_placement_of(under);
  md_placement over = place_patch(patch, &placement, sides_of(out), top, left);
  md_placement_lose(&placement, "paste", "makes one picture of several");
  mix(&placement, &over, "paste");
  md_set_placement(out, &placement);
}

// ---- Writing

// Finds the corner of a view that has all rows and columns within a rectangle of `tensor`.
static bool find_corner(const md_tensor *tensor, const md_tensor *part, double *top, double *left) {
  if (!part || part->ndim < 2 || !md_tensor_is_dense(tensor) || md_tensor_count(tensor) == 0) return false;
  const int64_t *own = tensor->strides + tensor->ndim - 2, *its = part->strides + part->ndim - 2;
  if (own[0] != its[0] || own[1] != its[1]) return false;
  int64_t element = (part->offset - tensor->offset) / md_dtype_size(tensor->dtype);
  int64_t row = element / extent(tensor, -1) % extent(tensor, -2);
  *top = (double)row;
  *left = (double)(element % extent(tensor, -1));
  return true;
}

void md_follow_write(md_tensor *tensor, const md_tensor *part, const md_tensor *values) {
  md_placement own = md_placement_of(tensor), given = md_placement_of(values), over = unknown;
  md_doubts *shared = &tensor->storage->doubts;
  double top, left;
  if (md_type_has(tensor->meta.type, MD_TRAIT_COORDINATES) || tensor->ndim < 2) {
    if (md_places_pixels(&given)) shared->mixtures++;
    return;
  }
  int64_t written = part ? md_tensor_count(part) : -1;
  if (md_places_pixels(&given) && written == md_tensor_count(tensor) && describes(&given, tensor)) {
    // This handle takes the record of the values. Other views of its storage can only be warned.
    if (own.origin != given.origin || !md_placements_coincide(&own, &given)) shared->mixtures++;
    given.doubts.writes = MD_MAX(own.doubts.writes, given.doubts.writes);
    md_set_placement(tensor, &given);
    return;
  }
  if (find_corner(tensor, part, &top, &left) && describes(&given, part))
    over = place_patch(values, &own, sides_of(tensor), top, left);
  if (over.origin && over.origin == own.origin) {
    if (!md_placements_coincide(&own, &over)) shared->mixtures++;
  } else if (over.origin && !own.origin) {
    shared->mixtures++;
    over.doubts.patches++;
    md_set_placement(tensor, &over);
  } else if (given.origin && (given.origin == own.origin || !own.origin)) {
    shared->mixtures++;
  } else if (md_tensor_count(values) > 1 || written == 1) {
    shared->patches++; // a loop may be moving the pixels. One value all over a region only erases it.
  }
}

void md_follow_revaluing(const md_tensor *tensor, const md_tensor *guide, uint32_t writes) {
  md_placement own = md_placement_of(tensor), given = md_placement_of(guide);
  bool is_as_sure = given.doubts.patches <= own.doubts.patches &&
                    given.doubts.mixtures <= own.doubts.mixtures && given.doubts.writes <= own.doubts.writes;
  if (is_upright(&own) && is_upright(&given) && own.origin == given.origin && is_as_sure &&
      md_placements_coincide(&own, &given))
    tensor->storage->doubts.writes = writes;
}

// ---- Index tensors

// Indices from 1 along one axis, for each pixel of a result. They are broadcast where a stride is 0.
typedef struct index_plane {
  const int64_t *data;
  int64_t sides[2]; // by axis
  int64_t strides[2];
} index_plane;

// Indices that go in even steps are a slice. Those that stay near their own place resample the picture or
// shuffle neighbours, which moves no object. Any others are a bend.
static void follow_indices(md_placement *placement, axis along, const index_plane *plane) {
  const double nearby = 1.0 / 8;
  int64_t length = length_along(placement, along), count = plane->sides[along], first = 0, step = 1;
  uint64_t digest = along;
  bool is_slice = true, stays_near = true;
  for (int64_t at[2] = {0, 0}; at[ROWS] < plane->sides[ROWS]; at[ROWS]++) {
    for (at[COLUMNS] = 0; at[COLUMNS] < plane->sides[COLUMNS]; at[COLUMNS]++) {
      int64_t index = plane->data[at[ROWS] * plane->strides[ROWS] + at[COLUMNS] * plane->strides[COLUMNS]];
      index += index < 0 ? length : -1;
      if (at[!along] == 0 && at[along] == 0) first = index;
      if (at[!along] == 0 && at[along] == 1) step = index - first;
      is_slice &= step != 0 && index == first + at[along] * step;
      stays_near &=
          fabs(((double)index + 0.5) / (double)length - ((double)at[along] + 0.5) / (double)count) <= nearby;
      digest = md_random_mix(digest + (uint64_t)index);
    }
  }
  if (is_slice) {
    slice_along(placement, along, first, count, step);
    return;
  }
  move_along(placement, along, (double)count / (double)length, 0, count);
  if (!stays_near) placement->bends += digest | 1;
  md_placement_lose(placement, "indexing", "picks pixels unevenly");
  placement->doubts.patches++;
}

// `is_plane`: the last two dimensions of `indices` go with those of `out`. Otherwise it is a vector.
static md_status follow_index_tensor(md_context *context, md_placement *placement, axis along,
                                     const md_tensor *indices, const md_tensor *out, bool is_plane) {
  md_tensor dense = {0};
  MD_TRY(md_tensor_dense(context, indices, MD_INT64, &dense));
  index_plane plane = {md_tensor_bytes(&dense), {1, 1}};
  if (is_plane) {
    plane = (index_plane){plane.data,
                          {extent(out, -2), extent(out, -1)},
                          {extent(&dense, -2) > 1 ? extent(&dense, -1) : 0, extent(&dense, -1) > 1}};
  } else {
    plane.sides[along] = dense.shape[0];
    plane.strides[along] = 1;
  }
  follow_indices(placement, along, &plane);
  md_tensor_release(&dense);
  return MD_OK;
}

static void follow_flags(md_placement *placement, axis along, int64_t kept) {
  if (kept == length_along(placement, along)) return;
  move_along(placement, along, (double)kept / length_along(placement, along), 0, kept);
  md_placement_bend(placement, md_random_mix((uint64_t)kept), "indexing");
  placement->doubts.patches++;
}

// `table[image]` has the shape of the image, and then that of the table's rows.
static md_placement place_look_up(const md_tensor *table, const md_tensor *image) {
  md_placement placement = image && image->dtype != MD_BOOL ? md_placement_of(image) : unknown;
  if (!md_places_pixels(&placement)) return unknown;
  placement.row_dim -= table->ndim - 1;
  placement.column_dim -= table->ndim - 1;
  return placement;
}

md_status md_follow_picks(md_context *context, md_tensor *out, const md_tensor *input,
                          const md_tensor *const *indices, bool one_by_one) {
  md_placement placement = md_placement_of(input);
  int given = 0;
  for (int dim = 0; dim < input->ndim; dim++) given += indices[dim] != NULL;
  if (!placement.origin) {
    placement = given == 1 && !one_by_one ? place_look_up(input, indices[0]) : unknown;
    md_set_placement(out, &placement);
    return MD_OK;
  }
  bool is_plane = one_by_one || given > 1;
  if (out->ndim != input->ndim || md_tensor_count(out) == 0 || (is_plane && !is_upright(&placement)))
    placement = unknown;
  for (int dim = 0; dim < input->ndim && placement.origin; dim++) {
    const md_tensor *index = indices[dim];
    if (!index) continue;
    axis along = axis_of(&placement, input, dim);
    bool has_flags = index->dtype == MD_BOOL || index->dtype == MD_UINT8;
    bool is_followed = is_plane ? one_by_one || (along != NEITHER && !has_flags) : index->ndim == 1;
    if (!is_followed || is_coordinate_dim(&placement, input, dim)) placement = unknown;
    else if (along != NEITHER && has_flags && !is_plane) follow_flags(&placement, along, out->shape[dim]);
    else if (along != NEITHER) MD_TRY(follow_index_tensor(context, &placement, along, index, out, is_plane));
  }
  md_set_placement(out, &placement);
  return MD_OK;
}
