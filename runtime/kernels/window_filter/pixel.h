#ifndef MD_KERNELS_WINDOW_FILTER_PIXEL_H
#define MD_KERNELS_WINDOW_FILTER_PIXEL_H

#include "runtime/kernels/elementary_pixel.h"

// `sum` has `shift` bits of fraction, and at least one.
MD_PIXEL uint8_t md_correlated_level(int32_t sum, int shift) {
  return md_saturate_u8((sum + (1 << (shift - 1))) >> shift);
}

// ---- Medians. The compiler drops the comparisons whose results go unused.

MD_PIXEL void md_order(uint8_t *a, uint8_t *b) {
  uint8_t low = *a < *b ? *a : *b;
  *b = *a < *b ? *b : *a;
  *a = low;
}

// `count` is from 3 to 5.
MD_PIXEL void md_sort_few(uint8_t *v, int count) {
  md_order(v, v + 1);
  if (count == 3) {
    md_order(v + 1, v + 2), md_order(v, v + 1);
  } else if (count == 4) {
    md_order(v + 2, v + 3), md_order(v, v + 2), md_order(v + 1, v + 3), md_order(v + 1, v + 2);
  } else {
    md_order(v + 3, v + 4), md_order(v + 2, v + 4), md_order(v + 2, v + 3), md_order(v, v + 3);
    md_order(v, v + 2), md_order(v + 1, v + 4), md_order(v + 1, v + 3), md_order(v + 1, v + 2);
  }
}

// In a square whose columns and then rows are sorted, the median lies on the middle antidiagonals.
MD_PIXEL uint8_t md_median_of_sorted3(uint8_t v[][5]) {
  uint8_t middle[3] = {v[0][2], v[1][1], v[2][0]};
  md_sort_few(middle, 3);
  return middle[1];
}

MD_PIXEL uint8_t md_median_of_sorted5(uint8_t v[][5]) {
  uint8_t before[4] = {v[0][3], v[1][2], v[2][1], v[3][0]}, after[4] = {v[1][4], v[2][3], v[3][2], v[4][1]};
  uint8_t middle[5] = {v[0][4], v[1][3], v[2][2], v[3][1], v[4][0]};
  md_sort_few(before, 4), md_sort_few(middle, 5), md_sort_few(after, 4);
  uint8_t last[3] = {before[3], middle[2], after[0]};
  md_sort_few(last, 3);
  return last[1];
}

// ---- CLAHE

// Of a value from 0 to 255, with ties to even: beside 2 to the 23rd, a float has no fraction left.
MD_PIXEL uint8_t md_even_level(float value) { return (uint8_t)(int)(value + 8388608.0F); }

// Cuts each count to `limit` and shares the excess out, as OpenCV does. `limit` is at least 1.
MD_PIXEL void md_clahe_table(uint8_t table[256], int64_t counts[256], int64_t area, int64_t limit) {
  int64_t excess = area;
  for (int level = 0; level < 256; level++) {
    counts[level] = counts[level] < limit ? counts[level] : limit;
    excess -= counts[level];
  }
  int64_t rest = excess % 256, sum = 0;
  for (int64_t i = 0; i < rest; i++) counts[i * (256 / rest)]++;
  for (int level = 0; level < 256; level++) {
    sum += counts[level] + excess / 256;
    table[level] = md_even_level((float)sum * (255 / (float)area));
  }
}

// `corners` has, from its lowest byte, a level's results in the tiles top left, top right, bottom left and
// bottom right.
MD_PIXEL uint8_t md_clahe_level(uint32_t corners, float right, float down) {
  float v[4];
  for (int i = 0; i < 4; i++) v[i] = (float)(int)(corners >> 8 * i & 255);
  return md_even_level((v[0] * (1 - right) + v[1] * right) * (1 - down) +
                       (v[2] * (1 - right) + v[3] * right) * down);
}

#endif
