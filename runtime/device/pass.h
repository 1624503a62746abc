// A pass makes one rectangle of up to four planes on a GPU: its "head" reads or samples a pixel from the
// input, its "points" (pointwise operations) change that pixel's values, and it is stored. One launch runs
// any number of different passes. Valid C and C++.
#ifndef MD_DEVICE_PASS_H
#define MD_DEVICE_PASS_H

#include "runtime/core/dtype.h"
#include "runtime/kernels/border_pixel.h"
#include "runtime/kernels/resample/pixel.h"
#include "runtime/kernels/warp/pixel.h"

#define MD_PASS_PLANES 4
#define MD_PASS_POINTS 8
#define MD_PASS_OPERANDS 8
#define MD_POINT_FLOATS 2

// Where a surface's `offset` counts from, until `base` is known.
typedef enum md_area { MD_AREA_FIXED, MD_AREA_UPLOADS, MD_AREA_SCRATCH, MD_AREA_RESULT } md_area;

// Pixels in device memory: the rectangle (x, y, width, height) of a picture. Strides are in bytes.
typedef struct md_surface {
  char *base;
  int64_t offset;
  int64_t frame_stride;
  int64_t plane_stride;
  int64_t row_stride;
  int64_t frames; // 0 for no surface
  int channels;
  int x, y, width, height;
  int size; // of an element
  md_dtype dtype;
  md_area area;
} md_surface;

// Fields whose names end in `_at` are offsets into the pass's `constants`.

typedef enum md_head {
  MD_HEAD_PICK,
  MD_HEAD_NEAREST,
  MD_HEAD_RESAMPLE,
  MD_HEAD_WARP,
  MD_HEAD_BLUR_DOWN, // gives uint8 pixels as fine values, in uint16
  MD_HEAD_BLUR_ALONG,
  MD_HEAD_SHARPEN,
  MD_HEAD_BLEND,
  MD_HEAD_PASTE,
  MD_HEAD_EXPRESSION,
  // These store nothing, and write to `totals_at` or `tables_at`.
  MD_HEAD_SUM_GRAY,  // a double for each frame
  MD_HEAD_HISTOGRAM, // 256 int64 for each plane of each frame
  MD_HEAD_EQUALIZING_TABLE,
  MD_HEAD_STRETCHING_TABLE,
} md_head;

// As md_taps, counting from the corners of the pass and of its input. A `stride` of 0 leaves the axis alone.
typedef struct md_pass_taps {
  int64_t first_at, length_at, weights_at;
  int stride;
  int longest;
} md_pass_taps;

typedef union md_head_params {
  struct {
    int matrix[6]; // takes (x, y, 1) to the source's column and row
    md_border border;
    int64_t fill_at;   // an element for each plane, in 8 bytes
    int64_t planes_at; // an int64 for each plane: that of the input; or -1
  } pick;
  struct {
    md_axis across, down;
  } nearest;
  struct {
    md_pass_taps across, down;
  } resample;
  struct {
    int64_t lines_at; // an md_warp_line for each row of the pass
    int64_t fill_at;
    float gains[2];
    md_sampling sampling;
    md_border border;
  } warp;
  struct {
    int64_t weights_at;
    int radius;
  } blur;
  struct {
    int x, y, width, height;
  } paste;
  struct {
    int64_t totals_at, tables_at;
  } statistics;
  struct {
    int64_t program_at; // an md_expression
    int has_main_input; // or else its inputs are the operands
  } expression;
  float amount; // of sharpening or blending
} md_head_params;

typedef enum md_point_kind {
  MD_POINT_LOOK_UP, // a table for each plane, with entries of `number` bytes; `frame_stride` apart for frames
  MD_POINT_CHANNELS, // four ints
  MD_POINT_GRAY,
  MD_POINT_SATURATION,
  MD_POINT_HUE,
  MD_POINT_HSV_SHIFT, // an md_hsv_shift
  MD_POINT_CONTRAST,  // `data_at` has the sum of each frame, and `scale` turns it into the offset
  // The rest take float32. Those with data have MD_POINT_FLOATS floats for each plane.
  MD_POINT_NORMALIZE,
  MD_POINT_LINEAR,
  MD_POINT_GAMMA,
  MD_POINT_SOLARIZE,
  MD_POINT_POSTERIZE,
  MD_POINT_TO_LEVELS,
  MD_POINT_ROUND_TO_LEVELS,
  MD_POINT_TO_FLOAT16,
  MD_POINT_TO_BFLOAT16,
} md_point_kind;

typedef struct md_pass_point {
  md_point_kind kind;
  md_dtype dtype; // of what it is given
  int number;
  float amount;
  int64_t data_at;
  int64_t frame_stride;
  double scale;
} md_pass_point;

typedef struct md_pass {
  md_head head;
  int x, y, width, height;       // what the head makes, in the coordinates of its step's output
  int input_width, input_height; // of the whole picture that `in` is a part of
  int64_t frame;
  int first_plane;
  int planes;        // that the head makes
  int stored_planes; // after the points
  int mirrored;      // it is stored right to left
  int point_count;
  int level; // it runs after all passes of lower levels
  char *constants;
  md_surface in, out, operands[MD_PASS_OPERANDS];
  md_head_params params;
  md_pass_point points[MD_PASS_POINTS];
} md_pass;

#endif
