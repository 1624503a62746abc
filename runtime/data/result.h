// What a recipe gave, taken apart for the writers. md_classify finds the values, wherever they are.
#ifndef MD_DATA_RESULT_H
#define MD_DATA_RESULT_H

#include "runtime/data/index.h"
#include "runtime/geometry/box.h"
#include "runtime/geometry/polygons.h"
#include "runtime/plan/steps/values/patches.h"

// What can be lost in writing: first what a result may have and a format may not hold, then other
// compromises. writer.c has a warning for each. Records hold these bits, so new ones go at the end.
typedef enum md_loss {
  MD_LOSS_LABEL = 1 << 0,
  MD_LOSS_BOXES = 1 << 1,
  MD_LOSS_OUTLINES = 1 << 2,
  MD_LOSS_POINTS = 1 << 3,
  MD_LOSS_CLASS_MASK = 1 << 4,
  MD_LOSS_CROWDS = 1 << 5,
  MD_LOSS_DIFFICULT = 1 << 6,
  MD_LOSS_UNKNOWN_FIELDS = 1 << 7,
  MD_LOSS_ROTATION = 1 << 8,
  MD_LOSS_OTHER_VALUES = 1 << 9,
  MD_LOSS_VANISHED = 1 << 10,
  MD_LOSS_HOLES = 1 << 11,
  MD_LOSS_PIECES = 1 << 12,
  MD_LOSS_BOX_AS_OUTLINE = 1 << 13,
  MD_LOSS_OVERLAP = 1 << 14,
  MD_LOSS_PARTS = 1 << 15,
  MD_LOSS_CLASS_NUMBERS = 1 << 16,
  MD_LOSS_CROWD_AS_DIFFICULT = 1 << 17,
  MD_LOSS_COPIED_MEMBERS = 1 << 18,
  MD_LOSS_MANY_INSTANCES = 1 << 19,
  MD_LOSS_UNPAINTED = 1 << 20,
  MD_LOSS_VOID = 1 << 21,
  MD_LOSS_LARGE_ROTATED = 1 << 22,
  MD_LOSS_AS_JPEG = 1 << 23,
  MD_LOSS_NAMED_JPEG = 1 << 24,
  MD_LOSS_EMPTY_CLASS = 1 << 25,
  MD_LOSS_STALE_FIELDS = 1 << 26,
} md_loss;

typedef struct md_result_object {
  int row; // in the polygons, masks and points
  int64_t label;
  double box[4];  // XYXY, within the picture
  md_box corners; // of its box: rotated, and maybe off the picture, where the result `has_rotated_boxes`
  const md_object *source; // that it came from, or NULL
  bool keeps_id;           // it is the one output of its source that may have the source's id
  bool has_rings;
  bool has_mask;
  bool crowd;
  bool difficult;
} md_result_object;

#define MD_MOST_RESULT_MAPS 16

// A dense map or optical flow.
typedef struct md_result_map {
  const md_tensor *tensor;
  char extension[64]; // of its file, after the picture's stem: "depth.npy"
} md_result_map;

// Tensors are dense, and empty (all zero) where the result has none.
typedef struct md_result {
  const md_value *call;
  const void *taken[12]; // the values and tensors of `call` that the members below stand for
  const md_tensor *image;
  int image_count; // of all that have the type
  md_size size;
  unsigned has; // what it would lose in a format that holds nothing, as md_loss bits
  int64_t label;
  bool has_objects; // even if there are none in this picture
  bool has_rotated_boxes;
  md_result_object *objects; // those that are still in the picture
  int count;
  int64_t rows; // of each per-object value
  md_polygons polygons;
  md_patches masks;
  md_tensor points;    // float32, N x K x 2 or 3
  md_tensor mask;      // int32, H x W: a class for each pixel
  md_tensor void_mask; // bool, H x W: the pixels that VOC leaves unlabelled, along the objects' borders
  md_result_map maps[MD_MOST_RESULT_MAPS];
  int map_count;
} md_result;

// `out` must be closed also after a failure. `own_sample` is the sample whose objects keep their ids, or -1.
md_status md_result_open(md_context *context, const md_dataset *source, int64_t own_sample,
                         const md_value *call, md_result *out);
void md_result_close(md_result *result);
bool md_result_has_map(const md_result *result, const char *extension);

// Makes an object of each class in the class mask, for formats that have only objects. `background` is left
// out, and so is `ignored`. Either may be -1.
md_status md_result_split_mask(md_context *context, md_result *result, int32_t background, int32_t ignored);

static inline size_t md_result_pixels(const md_result *result) {
  return (size_t)result->size.height * (size_t)result->size.width;
}

// A plane of the picture's size on which objects are painted one after another. All zero is a new one.
typedef struct md_easel {
  uint8_t *plane; // 1 for the object's pixels, else 0
  md_rect rect;   // holds all of them
} md_easel;

// The number of pixels of the object that was painted last.
static inline int64_t md_easel_area(const md_easel *easel, md_size size) {
  md_rect rect = easel->rect;
  int64_t area = 0;
  for (ptrdiff_t y = rect.y; y < rect.y + rect.height; y++)
    for (int x = rect.x; x < rect.x + rect.width; x++) area += easel->plane[y * size.width + x];
  return area;
}

// Paints the object in place of the last. The easel's plane is freed with md_free.
md_status md_result_paint(md_context *context, const md_result *result, const md_result_object *object,
                          md_easel *easel);
// An object's box as CVAT states it: an XYXY box, and the degrees from 0 to 360 that it is turned clockwise
// about its centre.
double md_result_unturned_box(const md_result_object *object, double box[4]);
// A joint's x, y and visibility. One that is not in the picture is all 0.
void md_result_point(const md_result *result, const md_result_object *object, int joint, double out[3]);

#endif
