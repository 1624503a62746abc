#include "runtime/core/names.h"
#include "runtime/data/format.h"

const md_format *const md_formats[] = {&md_yolo_format,       &md_voc_format,          &md_coco_format,
                                       &md_webdataset_format, &md_masks_format,        &md_classes_format,
                                       &md_images_format,     &md_hugging_face_format, NULL};

md_format_list md_list_formats(void) {
  md_format_list list = {0};
  _Static_assert(sizeof list.names >= sizeof md_formats, "the list has room for every format");
  for (int i = 0; md_formats[i]; i++)
    if (md_formats[i]->write) list.names[md_formats[i]->number] = md_formats[i]->name;
  return list;
}

md_status md_format_named(md_context *context, const char *name, const md_format **out) {
  for (int i = 0; (*out = md_formats[i]); i++)
    if ((*out)->write && md_same_name((*out)->name, name)) return MD_OK;
  md_format_list known = md_list_formats();
  return md_fail(context, MD_ERROR_ARGUMENT, "unknown format \"%s\" (did you mean \"%s\"?); there are %s",
                 name, md_nearest_name(known.names, name), md_join_names(known.names, " and ").text);
}
