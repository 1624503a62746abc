#include "runtime/plan/steps/values/patches.h"

#include <string.h>

md_status md_patches_begin(md_context *context, int64_t count, md_size canvas, md_patches *out) {
  *out = (md_patches){0};
  if (count > MD_MAX_SIDE)
    return md_fail(context, MD_ERROR_LIMIT, "there are more than %d masks", MD_MAX_SIDE);
  size_t size = (size_t)count * sizeof(md_patch);
  *out = (md_patches){md_alloc_zeroed(context, size), size, (int)count, canvas};
  return out->storage ? MD_OK : MD_ERROR_MEMORY;
}

uint8_t *md_patches_place(md_context *context, md_patches *patches, int plane, md_rect rect) {
  size_t area = (size_t)rect.width * (size_t)rect.height;
  md_patch *grown = md_grow(context, patches->storage, patches->size + area, 1);
  if (!grown) return NULL;
  patches->storage = grown;
  grown[plane] = (md_patch){rect, patches->size};
  patches->size += area;
  return memset((uint8_t *)grown + grown[plane].offset, 0, area);
}

md_status md_patches_take(md_context *context, md_patches *patches, int plane, md_rect rect,
                          const uint8_t *first, ptrdiff_t row_stride) {
  if (rect.width == 0) return md_poll(context);
  md_rect object = md_find_object(first, row_stride, (md_rect){0, 0, rect.width, rect.height});
  if (object.width == 0) return md_poll(context);
  first += object.y * row_stride + object.x;
  uint8_t *to = md_patches_place(
      context, patches, plane, (md_rect){rect.x + object.x, rect.y + object.y, object.width, object.height});
  if (!to) return MD_ERROR_MEMORY;
  for (int y = 0; y < object.height; y++, first += row_stride, to += object.width)
    for (int x = 0; x < object.width; x++) to[x] = first[x] != 0;
  return md_poll(context);
}

void md_patches_release(md_patches *patches) {
  md_free(patches->storage);
  *patches = (md_patches){0};
}

void md_erase_rect(uint8_t *plane, ptrdiff_t row_stride, md_rect rect) {
  for (int y = rect.y; y < rect.y + rect.height; y++)
    memset(plane + y * row_stride + rect.x, 0, (size_t)rect.width);
}

static md_status patches_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  (void)in;
  const md_patches_params *params = run->params;
  const md_patch *patches = (const md_patch *)params->patches->data;
  for (int c = 0; c < run->output.channels; c++) {
    for (int y = out->rect.y; y < out->rect.y + out->rect.height; y++)
      memset(md_tile_row(out, c, y), 0, (size_t)out->rect.width);
    md_rect own = patches[params->first + c].rect, seen = md_rect_intersection(own, out->rect);
    const uint8_t *pixels = md_patch_pixels(patches, params->first + c);
    for (int y = seen.y; y < seen.y + seen.height; y++)
      memcpy((uint8_t *)md_tile_row(out, c, y) + seen.x - out->rect.x,
             pixels + (ptrdiff_t)(y - own.y) * own.width + seen.x - own.x, (size_t)seen.width);
  }
  return MD_OK;
}

static void release_patches(void *params) { md_buffer_release(((md_patches_params *)params)->patches); }

const md_step_class md_patches_step = {"paint_masks", MD_REACH_SOURCE, MD_ROLE_PATCHES, .rows = patches_rows,
                                       .release = release_patches};

md_status md_patches_to_masks(md_context *context, const md_patches *patches, md_tensor *out) {
  md_buffer *copy = md_buffer_new(context, patches->size);
  if (!copy) return MD_ERROR_MEMORY;
  memcpy(copy->data, patches->storage, patches->size);
  md_chain chain = md_chain_empty(context);
  md_raster raster = {MD_UINT8, 1, patches->count, patches->canvas.height, patches->canvas.width};
  md_chain_add(&chain, &md_patches_step, raster, &(md_patches_params){copy}, sizeof(md_patches_params));
  MD_TRY(md_chain_end(&chain, out));
  out->meta.type = MD_MASK;
  return MD_OK;
}
