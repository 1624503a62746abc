#include "runtime/codec/samples.h"

#include "runtime/kernels/layout/layout.h"

#include <string.h>

typedef struct rgba {
  unsigned red, green, blue, alpha;
} rgba;

int md_mode_channels(md_image_mode mode, int stored_channels) {
  return mode == MD_MODE_GRAY ? 1 : mode == MD_MODE_RGB ? 3 : mode == MD_MODE_RGBA ? 4 : stored_channels;
}

static inline unsigned value_at(const void *row, ptrdiff_t index, int bits) {
  return bits == 16 ? ((const uint16_t *)row)[index] : ((const uint8_t *)row)[index];
}

static inline unsigned level_at(const void *row, ptrdiff_t index, int bits) {
  unsigned value = value_at(row, index, bits);
  if (bits == 16) return (value + 128) / 257;
  return bits == 8 ? value : value * 255 / ((1U << bits) - 1);
}

static inline rgba color_at(const md_samples *samples, const void *row, int x) {
  const md_transparency *transparency = samples->transparency;
  if (samples->palette) {
    uint8_t index = ((const uint8_t *)row)[x];
    const uint8_t *color = samples->palette->colors[index];
    return (rgba){color[0], color[1], color[2], 255U - (transparency ? transparency->of_index[index] : 0)};
  }
  unsigned v[4] = {0, 255, 0, 255};
  for (int c = 0; c < samples->channels; c++)
    v[c] = level_at(row, (ptrdiff_t)x * samples->channels + c, samples->bits);
  if (transparency && transparency->has_key && value_at(row, x, samples->bits) == transparency->key) v[1] = 0;
  if (samples->is_cmyk)
    return (rgba){(v[0] * v[3] + 127) / 255, (v[1] * v[3] + 127) / 255, (v[2] * v[3] + 127) / 255, 255};
  return samples->channels < 3 ? (rgba){v[0], v[0], v[0], v[1]} : (rgba){v[0], v[1], v[2], v[3]};
}

static void convert_colors(const md_samples *samples, const void *row, int width, md_image_mode mode,
                           uint8_t *out, ptrdiff_t plane_stride) {
  for (int x = 0; x < width; x++) {
    rgba color = color_at(samples, row, x);
    if (mode == MD_MODE_GRAY) { // JPEG's weights, so that all formats agree
      out[x] = (uint8_t)((19595 * color.red + 38470 * color.green + 7471 * color.blue + 0x8000) >> 16);
      continue;
    }
    out[x] = (uint8_t)color.red;
    out[x + plane_stride] = (uint8_t)color.green;
    out[x + 2 * plane_stride] = (uint8_t)color.blue;
    if (mode == MD_MODE_RGBA) out[x + 3 * plane_stride] = (uint8_t)color.alpha;
  }
}

static void split_unchanged(const md_samples *samples, const void *row, int width, uint8_t *out,
                            ptrdiff_t plane_stride) {
  int bits = samples->palette ? 8 : samples->bits;
  for (int c = 0; c < samples->channels; c++, out += plane_stride) {
    for (ptrdiff_t x = 0, at = c; x < width; x++, at += samples->channels) {
      if (bits == 16) ((uint16_t *)out)[x] = ((const uint16_t *)row)[at];
      else out[x] = (uint8_t)level_at(row, at, bits);
    }
  }
}

// Whether the planes are the row's own bytes, with perhaps an opaque one after them.
static bool is_plain_split(const md_samples *samples, md_image_mode mode) {
  if (samples->bits != 8 || samples->channels == 2) return false;
  if (mode == MD_MODE_UNCHANGED) return true;
  if (mode == MD_MODE_RGBA && samples->transparency && samples->transparency->has_key) return false;
  return !samples->palette && !samples->is_cmyk && (mode != MD_MODE_GRAY || samples->channels == 1);
}

void md_samples_to_planes(md_cpu cpu, const md_samples *samples, const void *row, int width,
                          md_image_mode mode, void *out, ptrdiff_t plane_stride) {
  uint8_t *first = out;
  if (!is_plain_split(samples, mode)) {
    if (mode == MD_MODE_UNCHANGED) split_unchanged(samples, row, width, first, plane_stride);
    else convert_colors(samples, row, width, mode, first, plane_stride);
    return;
  }
  int planes = md_mode_channels(mode, samples->channels);
  if (samples->channels == 4) md_layout_kernels_for(cpu).split4(first, plane_stride, planes, row, width);
  if (samples->channels == 3) md_layout_kernels_for(cpu).split3(first, plane_stride, row, width);
  for (int c = 0; samples->channels == 1 && c < planes && c < 3; c++)
    memcpy(first + c * plane_stride, row, (size_t)width);
  if (planes == 4 && samples->channels < 4) memset(first + 3 * plane_stride, 255, (size_t)width);
}
