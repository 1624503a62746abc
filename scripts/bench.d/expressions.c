// The effects of expressions.lua as loops that the compiler vectorizes, over three planes of uint8.
#include <math.h>
#include <stddef.h>
#include <stdint.h>

typedef void effect(uint8_t *restrict out, const uint8_t *restrict in, int height, int width);
effect vignette, split_tone, spotlight;

static inline float within_unit(float value) {
  value = value < 0 ? 0 : value;
  return value > 1 ? 1 : value;
}

static inline uint8_t level_of(float value) { return (uint8_t)(int)(within_unit(value) * 255 + 0.5F); }

static inline float from_middle(int position, int size) { return (float)position / (float)size - 0.5F; }

void vignette(uint8_t *restrict out, const uint8_t *restrict in, int height, int width) {
  ptrdiff_t plane = (ptrdiff_t)height * width;
  for (int y = 0; y < height; y++, in += width, out += width) {
    float down = from_middle(y, height);
    for (int x = 0; x < width; x++) {
      float across = from_middle(x, width), light = 1 - 0.8F * (across * across + down * down);
      for (int c = 0; c < 3; c++) {
        float v = (float)in[c * plane + x] / 255;
        out[c * plane + x] = level_of(v * v * (3 - 2 * v) * light);
      }
    }
  }
}

void split_tone(uint8_t *restrict out, const uint8_t *restrict in, int height, int width) {
  ptrdiff_t plane = (ptrdiff_t)height * width;
  for (ptrdiff_t i = 0; i < plane; i++) {
    float r = (float)in[i] / 255, g = (float)in[plane + i] / 255, b = (float)in[2 * plane + i] / 255;
    float gray = 0.299F * r + 0.587F * g + 0.114F * b;
    out[i] = level_of(gray > 0.5F ? sqrtf(r) : 0.8F * r + 0.1F * gray);
    out[plane + i] = level_of(0.7F * g + 0.3F * gray);
    out[2 * plane + i] = level_of(gray > 0.5F ? 0.8F * b + 0.1F * gray : sqrtf(b));
  }
}

void spotlight(uint8_t *restrict out, const uint8_t *restrict in, int height, int width) {
  ptrdiff_t plane = (ptrdiff_t)height * width;
  for (int y = 0; y < height; y++, in += width, out += width) {
    float down = from_middle(y, height);
    for (int x = 0; x < width; x++) {
      float across = from_middle(x, width), radius = sqrtf(across * across + down * down);
      float v[] = {in[x], in[plane + x], in[2 * plane + x]};
      float gray = sqrtf((v[0] * v[0] + v[1] * v[1] + v[2] * v[2]) * 0.33F),
            share = within_unit(1.6F - 3 * radius);
      for (int c = 0; c < 3; c++)
        out[c * plane + x] = (uint8_t)(int)((radius < 0.2F ? v[c] : gray + (v[c] - gray) * share) + 0.5F);
    }
  }
}
