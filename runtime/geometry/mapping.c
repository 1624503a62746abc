#include "runtime/geometry/mapping.h"

md_status md_map_labels(md_context *context, const md_mapping *mapping, const md_tensor *labels,
                        md_tensor *out) {
  (void)mapping, (void)out;
  return md_fail(context, MD_ERROR_ARGUMENT, "cannot move %s yet", md_tensor_text(labels).text);
}
