// What the name of a field says about it. The names are those of torchvision's references, DETR and MOTR,
// MMDetection, Detectron2, Ultralytics, Albumentations, and the formats COCO, LVIS and VOC.
#ifndef MD_SAMPLE_NAMES_H
#define MD_SAMPLE_NAMES_H

typedef enum md_name_kind {
  MD_NAME_UNKNOWN,
  // Those that may hold the labels, the likeliest first.
  MD_NAME_LABELS,
  MD_NAME_OBJECT_CLASSES, // "class_labels"
  MD_NAME_HAS_LABEL,      // any other with "label" in it
  MD_NAME_CLASSES,        // "classes": of the objects, or all that there are
  MD_NAME_PICTURE_LABEL,

  MD_NAME_PER_OBJECT,
  MD_NAME_PER_PICTURE,
  MD_NAME_ORIGINAL, // "orig_boxes": kept from before any step, so neither to be moved nor the labels

  // Those that lie on the picture.
  MD_NAME_BOXES,
  MD_NAME_OTHER_BOXES, // "ignore_boxes": not known to be those of the objects
  MD_NAME_KEYPOINTS,
  MD_NAME_POINTS, // in the picture, or in space
  MD_NAME_POLYGONS,
  MD_NAME_OBJECT_MASKS,
  MD_NAME_CLASS_MASK,
  MD_NAME_VALUE_MAP, // "depth"
  MD_NAME_FLOW,
  MD_NAME_OTHER_MAP, // "normals": its values change with the geometry, by a rule that no type has
} md_name_kind;

// Letter case, and the prefixes "gt_" and "pred_", make no difference.
md_name_kind md_name_kind_of(const char *name);

#endif
