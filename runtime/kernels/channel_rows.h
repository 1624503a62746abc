// The same row of three channels, as kernels take it.
#ifndef MD_KERNELS_CHANNEL_ROWS_H
#define MD_KERNELS_CHANNEL_ROWS_H

typedef struct md_channel_rows {
  void *rows[3];
} md_channel_rows;

// Before a loop in which no iteration reads or writes what another writes, where `restrict` cannot say so.
#if defined(__clang__)
#define MD_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define MD_INDEPENDENT _Pragma("GCC ivdep")
#endif

// Runs `statement` on each pixel, which it finds in the array `pixel` and leaves there.
// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define MD_MAP_PIXELS(type, out, in, width, statement)                                                       \
  do {                                                                                                       \
    const md_channel_rows from_ = *(in), to_ = *(out);                                                       \
    MD_INDEPENDENT for (int x_ = 0; x_ < (width); x_++) {                                                    \
      type pixel[3];                                                                                         \
      for (int c_ = 0; c_ < 3; c_++) pixel[c_] = ((const type *)from_.rows[c_])[x_];                         \
      statement;                                                                                             \
      for (int c_ = 0; c_ < 3; c_++) ((type *)to_.rows[c_])[x_] = pixel[c_];                                 \
    }                                                                                                        \
  } while (0)
// NOLINTEND(bugprone-macro-parentheses)

#endif
