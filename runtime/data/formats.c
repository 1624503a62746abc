#include "runtime/core/names.h"
#include "runtime/data/format.h"

const md_format *const md_formats[] = {
    &md_yolo_format,  &md_voc_format,     &md_coco_format,   &md_webdataset_format,
    &md_masks_format, &md_classes_format, &md_images_format, NULL};

md_status md_format_named(md_context *context, const char *name, const md_format **out) {
  for (int i = 0; (*out = md_formats[i]); i++)
    if (md_same_name(md_dataset_kind_names[(*out)->kind], name)) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT,
                 "unknown format \"%s\" (did you mean \"%s\"?); there are images, classes, "
                 "masks, coco, yolo, voc and webdataset",
                 name, md_nearest_name(md_dataset_kind_names, name));
}
