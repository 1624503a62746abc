#include "runtime/sample/names.h"

#include "runtime/core/numbers.h"

#include <stdbool.h>
#include <string.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

// docs/labels.md lists these. A name that pipelines use both for objects and for pictures, such as "id",
// "names", "score" or "weights", is left out on purpose.
static const struct {
  md_name_kind kind;
  const char *const *names;
} known[] = {
    {MD_NAME_LABELS, NAMES("labels")},
    {MD_NAME_PER_OBJECT, NAMES("area", "iscrowd", "source_index", "difficult", "areas", "is_crowd",
                               "truncated", "occluded", "ignore_flags", "scores", "confidences", "conf",
                               "track_ids", "track_id", "instance_ids", "instances_ids", "object_ids",
                               "obj_ids", "ann_ids", "annotation_ids", "num_keypoints", "keypoints_visible")},
    {MD_NAME_BOXES, NAMES("boxes", "bboxes", "bbox", "bounding_boxes")},
    {MD_NAME_OBJECT_MASKS, NAMES("masks", "instance_masks")},
    {MD_NAME_CLASS_MASK, NAMES("mask", "class_mask", "semantic_mask", "sem_masks", "sem_seg", "semantic_seg",
                               "seg_map", "label_map")},
    {MD_NAME_KEYPOINTS,
     NAMES("keypoints", "key_points", "keypoints2d", "keypoints_2d", "joints_2d", "kpts", "landmarks")},
    {MD_NAME_OTHER_BOXES, NAMES("box", "bndbox", "rois", "proposals", "bboxes_ignore", "xyxy", "xywh")},
    {MD_NAME_POINTS, NAMES("points", "joints", "keypoint", "landmark")},
    {MD_NAME_POLYGONS, NAMES("polygons", "polygon")},
    {MD_NAME_VALUE_MAP, NAMES("depth", "depth_map", "heatmap", "heatmaps")},
    {MD_NAME_FLOW, NAMES("flow", "optical_flow")},
    {MD_NAME_OTHER_MAP, NAMES("disparity", "density_map", "normals")},
    {MD_NAME_OBJECT_CLASSES,
     NAMES("class_labels", "box_labels", "bbox_labels", "bboxes_labels", "category_ids", "class_ids")},
    {MD_NAME_CLASSES, NAMES("classes", "cls", "category_id", "class_id", "category", "categories")},
    {MD_NAME_PICTURE_LABEL, NAMES("image_label", "image_labels", "img_label")},
    {MD_NAME_PER_PICTURE,
     NAMES("image_id", "img_id", "video_id", "frame_id", "sample_idx", "size", "shape", "orig_size",
           "original_size", "image_size", "img_size", "input_size", "canvas_size", "ori_shape", "orig_shape",
           "original_shape", "image_shape", "img_shape", "pad_shape", "resized_shape", "scale_factor",
           "ratio_pad", "neg_category_ids", "not_exhaustive_category_ids", "intrinsics", "extrinsics",
           "camera_matrix", "cam2img", "homography_matrix", "meta", "metadata", "metainfo", "img_meta",
           "img_metas")},
};

static bool starts_with(const char *name, const char *start) {
  return strncmp(name, start, strlen(start)) == 0;
}

static bool ends_with(const char *name, const char *end) {
  size_t length = strlen(name), own = strlen(end);
  return length >= own && strcmp(name + length - own, end) == 0;
}

static md_name_kind kind_of_pattern(const char *name) {
  if (starts_with(name, "per_instance_")) return MD_NAME_PER_OBJECT;
  if (starts_with(name, "per_image_")) return MD_NAME_PER_PICTURE;
  if (starts_with(name, "orig_") || starts_with(name, "ori_") || starts_with(name, "original"))
    return MD_NAME_ORIGINAL;
  if (strstr(name, "label") && !starts_with(name, "num_")) return MD_NAME_HAS_LABEL;
  bool are_boxes = ends_with(name, "_boxes") || ends_with(name, "_bboxes") || ends_with(name, "_xyxy") ||
                   ends_with(name, "_xywh");
  // "crop_box" tells where an earlier step has cut the source.
  bool is_box = (ends_with(name, "_box") || ends_with(name, "_bbox")) && !starts_with(name, "crop_");
  if (are_boxes || is_box) return MD_NAME_OTHER_BOXES;
  bool are_points =
      ends_with(name, "_keypoints") || ends_with(name, "_landmarks") || ends_with(name, "_kpts");
  return are_points ? MD_NAME_POINTS : MD_NAME_UNKNOWN;
}

md_name_kind md_name_kind_of(const char *name) {
  if (!*name) return MD_NAME_UNKNOWN;
  char lower[128] = "";
  for (size_t i = 0; name[i] && i + 1 < sizeof lower; i++)
    lower[i] = (char)(name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a' : name[i]);
  const char *bare = lower + (starts_with(lower, "gt_") ? 3 : starts_with(lower, "pred_") ? 5 : 0);
  for (size_t i = 0; i < MD_COUNT(known); i++)
    for (const char *const *each = known[i].names; *each; each++)
      if (**each == *bare && strcmp(*each, bare) == 0) return known[i].kind;
  return kind_of_pattern(bare);
}
