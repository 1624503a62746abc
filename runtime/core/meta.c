#include "runtime/core/meta.h"

const char *const md_box_format_names[] = {"XYXY", "XYWH", "CXCYWH", "XYWHR", "CXCYWHR", "XYXYXYXY", NULL};
const char *const md_clamping_names[] = {"soft", "hard", NULL};
const char *const md_box_outline_names[] = {"largest_box", "ellipse", NULL};

void md_meta_assign(md_meta *target, const md_meta *source) {
  md_buffer *replaced = target->detail;
  *target = *source;
  md_buffer_retain(target->detail);
  md_buffer_release(replaced);
}

const char *md_meta_type_name(const md_meta *meta) {
  return meta->type == MD_CUSTOM ? meta->detail->data : md_type_names[meta->type];
}
