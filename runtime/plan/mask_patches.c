#include "runtime/plan/mask_patches.h"

#include "runtime/plan/sparse.h"

md_status md_patches_of(md_context *context, const md_tensor *masks, md_patches *out) {
  md_rect whole = {0, 0, (int)masks->shape[2], (int)masks->shape[1]};
  size_t area = (size_t)whole.width * (size_t)whole.height;
  MD_TRY(md_patches_begin(context, masks->shape[0], (md_size){whole.height, whole.width}, out));
  md_plan *plan = NULL;
  md_tensor dense = {0};
  if (md_is_sparse(md_pending_plan(masks))) MD_TRY(md_plan_of(context, masks, &plan));
  uint8_t *inside = NULL;
  md_status status = MD_OK;
  if (!md_is_sparse(plan))
    status = md_tensor_dense(context, masks, masks->dtype == MD_UINT8 ? MD_UINT8 : MD_BOOL, &dense);
  else if (!(inside = md_alloc(context, area))) status = MD_ERROR_MEMORY;
  for (int plane = 0; plane < out->count && status == MD_OK; plane++) {
    md_rect rect = whole;
    if (inside) status = md_sparse_plane(context, plan, plane, &rect, inside);
    const uint8_t *first = inside ? inside : (const uint8_t *)md_tensor_bytes(&dense) + (size_t)plane * area;
    if (status == MD_OK) status = md_patches_take(context, out, plane, rect, first, rect.width);
  }
  md_free(inside);
  md_tensor_release(&dense);
  md_plan_release(plan);
  return status;
}
