#include "runtime/geometry/polygons.h"

#include <math.h>
#include <string.h>

// The index is a run of int32: the two counts, then first_ring, first_vertex and cut_away.
enum { OBJECTS, RINGS, HEADER };

int md_polygons_count(const md_tensor *tensor) {
  return ((const int32_t *)tensor->meta.detail->data)[OBJECTS];
}

void md_polygons_read_index(const md_tensor *tensor, md_polygons *out) {
  const int32_t *index = (const int32_t *)tensor->meta.detail->data;
  *out = (md_polygons){index[OBJECTS], index[RINGS], index + HEADER, index + HEADER + index[OBJECTS] + 1};
  out->cut_away = out->first_vertex + out->rings + 1;
}

md_status md_polygons_open(md_context *context, const md_tensor *tensor, md_polygons *out) {
  *out = (md_polygons){0};
  if (tensor->meta.type != MD_POLYGONS)
    return md_fail(context, MD_ERROR_ARGUMENT, "expected Polygons, got %s", md_tensor_text(tensor).text);
  md_polygons opened;
  md_polygons_read_index(tensor, &opened);
  int32_t vertices = opened.first_vertex[opened.rings];
  if (tensor->ndim != 2 || tensor->shape[0] != vertices || tensor->shape[1] != 2)
    return md_fail(context, MD_ERROR_ARGUMENT, "the rings of %s need %dx2 vertices",
                   md_tensor_text(tensor).text, vertices);
  MD_TRY(md_tensor_dense(context, tensor, MD_FLOAT64, &opened.held));
  opened.vertices = md_tensor_bytes(&opened.held);
  *out = opened;
  return MD_OK;
}

void md_polygons_close(md_polygons *polygons) {
  md_tensor_release(&polygons->held);
  *polygons = (md_polygons){0};
}

// Gives `block` with room for `more` elements after `count`; or as it was, if the builder has failed.
static void *make_room(md_polygons_builder *builder, void *block, int count, size_t more, size_t size) {
  if (builder->status != MD_OK) return block;
  if (more >= (size_t)(INT32_MAX - count)) {
    builder->status = md_fail(builder->context, MD_ERROR_LIMIT, "the polygons have too many vertices");
    return block;
  }
  void *grown = md_grow(builder->context, block, (size_t)count + more, size);
  if (!grown) builder->status = MD_ERROR_MEMORY;
  return grown ? grown : block;
}

void md_polygons_add_object(md_polygons_builder *builder) {
  builder->first_ring = make_room(builder, builder->first_ring, builder->objects, 1, sizeof(int32_t));
  builder->cut_away = make_room(builder, builder->cut_away, builder->objects, 1, sizeof(int32_t));
  if (builder->status != MD_OK) return;
  builder->cut_away[builder->objects] = 0;
  builder->first_ring[builder->objects++] = builder->rings;
}

void md_polygons_note_origin(md_polygons_builder *builder, const md_polygons *source, int object) {
  if (builder->status != MD_OK || builder->first_ring[builder->objects - 1] < builder->rings) return;
  builder->cut_away[builder->objects - 1] =
      source->cut_away[object] || md_polygons_vertices(source, object).count > 0;
}

void md_polygons_add_ring(md_polygons_builder *builder, const double *coordinates, size_t count) {
  if (count == 0) return;
  builder->first_vertex = make_room(builder, builder->first_vertex, builder->rings, 1, sizeof(int32_t));
  builder->points = make_room(builder, builder->points, builder->vertices, count, sizeof(md_point));
  if (builder->status != MD_OK) return;
  builder->first_vertex[builder->rings++] = builder->vertices;
  memcpy(builder->points + builder->vertices, coordinates, count * sizeof(md_point));
  builder->vertices += (int)count;
}

void md_polygons_copy_object(md_polygons_builder *builder, const md_polygons *source, int object) {
  md_polygons_add_object(builder);
  for (int r = source->first_ring[object]; r < source->first_ring[object + 1]; r++) {
    md_ring ring = md_polygons_ring(source, r);
    md_polygons_add_ring(builder, (const double *)ring.vertices, (size_t)ring.count);
  }
  md_polygons_note_origin(builder, source, object);
}

static int32_t *write_starts(int32_t *to, const int32_t *starts, int count, int end) {
  for (int i = 0; i < count; i++) *to++ = starts[i];
  *to++ = end;
  return to;
}

static md_status assemble(const md_polygons_builder *builder, md_dtype dtype, md_size canvas,
                          md_tensor *out) {
  MD_TRY(builder->status);
  MD_TRY(md_tensor_new(builder->context, dtype, 2, (int64_t[]){builder->vertices, 2}, out));
  size_t length = HEADER + 2 * (size_t)builder->objects + (size_t)builder->rings + 2;
  md_buffer *detail = md_buffer_new(builder->context, length * sizeof(int32_t));
  if (!detail) {
    md_tensor_release(out);
    return MD_ERROR_MEMORY;
  }
  int32_t *index = (int32_t *)detail->data;
  index[OBJECTS] = builder->objects;
  index[RINGS] = builder->rings;
  index = write_starts(index + HEADER, builder->first_ring, builder->objects, builder->rings);
  index = write_starts(index, builder->first_vertex, builder->rings, builder->vertices);
  for (int i = 0; i < builder->objects; i++) index[i] = builder->cut_away[i];
  if (builder->vertices > 0)
    md_store_rounded(dtype, md_tensor_bytes(out), (const double *)builder->points, 2 * out->shape[0]);
  out->meta = (md_meta){MD_POLYGONS, canvas, .detail = detail};
  return MD_OK;
}

md_status md_polygons_finish(md_polygons_builder *builder, md_dtype dtype, md_size canvas, md_tensor *out) {
  md_status status = assemble(builder, dtype, canvas, out);
  md_polygons_discard(builder);
  return status;
}

void md_polygons_discard(md_polygons_builder *builder) {
  md_free(builder->first_ring);
  md_free(builder->first_vertex);
  md_free(builder->cut_away);
  md_free(builder->points);
  *builder = (md_polygons_builder){builder->context};
}

md_status md_polygons_select(md_context *context, const md_tensor *tensor, const int64_t *objects,
                             int64_t count, md_tensor *out) {
  md_polygons source;
  MD_TRY(md_polygons_open(context, tensor, &source));
  md_polygons_builder builder = {context};
  for (int64_t i = 0; i < count && builder.status == MD_OK; i++) {
    if (objects[i] >= 0 && objects[i] < source.objects)
      md_polygons_copy_object(&builder, &source, (int)objects[i]);
    else
      builder.status = md_fail(context, MD_ERROR_ARGUMENT, "there is no object %lld among %d",
                               (long long)objects[i] + 1, source.objects);
  }
  md_polygons_close(&source);
  return md_polygons_finish(&builder, tensor->dtype, tensor->meta.canvas, out);
}

md_status md_polygons_concat(md_context *context, const md_tensor *const *parts, int count, md_tensor *out) {
  md_size canvas = parts[0]->meta.canvas;
  md_polygons_builder builder = {context};
  for (int i = 0; i < count && builder.status == MD_OK; i++) {
    md_polygons part;
    md_size other = parts[i]->meta.canvas;
    builder.status = md_polygons_open(context, parts[i], &part);
    if (builder.status == MD_OK && (other.height != canvas.height || other.width != canvas.width))
      builder.status = md_fail(context, MD_ERROR_ARGUMENT, "the polygons lie on canvases of %dx%d and %dx%d",
                               canvas.height, canvas.width, other.height, other.width);
    for (int object = 0; object < part.objects; object++) md_polygons_copy_object(&builder, &part, object);
    md_polygons_close(&part);
  }
  return md_polygons_finish(&builder, parts[0]->dtype, canvas, out);
}

double md_polygons_area(const md_polygons *polygons, int object) {
  double area = 0;
  for (int r = polygons->first_ring[object]; r < polygons->first_ring[object + 1]; r++) {
    md_ring ring = md_polygons_ring(polygons, r);
    area += fabs(md_ring_area(ring));
  }
  return area;
}

void md_polygons_bounds(const md_polygons *polygons, int object, double box[4]) {
  md_ring_bounds(md_polygons_vertices(polygons, object), box);
}
