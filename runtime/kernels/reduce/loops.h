// Each macro defines the kernels of one kind for one element type. The loops are written so that the compiler
// vectorises them without reordering any sum of floats, which would make the CPU levels differ.
#ifndef MD_KERNELS_REDUCE_LOOPS_H
#define MD_KERNELS_REDUCE_LOOPS_H

#include "runtime/kernels/reduce/reduce.h"

#include <math.h>
#include <string.h>

// NOLINTBEGIN(bugprone-macro-parentheses,misc-redundant-expression): types cannot be bracketed, and a value
// that differs from itself is NaN.

enum {
  ROWS_AT_ONCE = 4, // a total stays in its register for this many rows
  PARTIAL_SUMS = 16,
};

// The dtypes of pictures and scores get more code than the others.
#define IS_COMMON(T) _Generic((T)0, uint8_t : true, float : true, default : false)

// Runs `step` on `total` and `value` for `rows` rows from `row` on, in every lane `i`.
#define FOLD_ROWS(T, Total, rows, load, step, store)                                                         \
  for (; row + (rows) <= part.count; row += (rows))                                                          \
    for (int i = 0; i < part.lanes; i++) {                                                                   \
      Total total = ((Total *)totals)[i];                                                                    \
      load;                                                                                                  \
      for (int k = row; k < row + (rows); k++) {                                                             \
        T value = ((const T *)(part.first + k * part.stride))[i];                                            \
        step;                                                                                                \
      }                                                                                                      \
      store;                                                                                                 \
      ((Total *)totals)[i] = total;                                                                          \
    }

#define FOLD_ACROSS(T, Total, load, step, store)                                                             \
  int row = 0;                                                                                               \
  if (IS_COMMON(T)) FOLD_ROWS(T, Total, ROWS_AT_ONCE, load, step, store)                                     \
  FOLD_ROWS(T, Total, 1, load, step, store)

#define KERNEL(name) static void name(void *restrict totals, void *restrict notes, md_fold_part part)
#define LANE(T, i) ((const T *)(part.first + (i)*part.stride))

// ---- Sums

// `term` is an expression of `value` and of the lane `i`. A lane's terms go into partial sums in turn.
#define REAL_SUM(name, T, term)                                                                              \
  KERNEL(name##_across) {                                                                                    \
    (void)notes;                                                                                             \
    FOLD_ACROSS(T, double, , total += (term), )                                                              \
  }                                                                                                          \
  KERNEL(name##_along) {                                                                                     \
    (void)notes;                                                                                             \
    for (int i = 0; i < part.lanes; i++) {                                                                   \
      const T *values = LANE(T, i);                                                                          \
      double sums[PARTIAL_SUMS] = {0};                                                                       \
      int done = 0;                                                                                          \
      for (; done + PARTIAL_SUMS <= part.count; done += PARTIAL_SUMS)                                        \
        _Pragma("GCC unroll 4") for (int k = 0; k < PARTIAL_SUMS; k++) {                                     \
          T value = values[done + k];                                                                        \
          sums[k] += (term);                                                                                 \
        }                                                                                                    \
      double total = done > 0 ? add_partial_sums(sums) : 0;                                                  \
      for (; done < part.count; done++) {                                                                    \
        T value = values[done];                                                                              \
        total += (term);                                                                                     \
      }                                                                                                      \
      ((double *)totals)[i] += total;                                                                        \
    }                                                                                                        \
  }

static inline double add_partial_sums(const double *sums) {
  double quarters[4];
  for (int k = 0; k < 4; k++) quarters[k] = (sums[k] + sums[k + 4]) + (sums[k + 8] + sums[k + 12]);
  return (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
}

static inline double squared(double value) { return value * value; }

// `Partial` is unsigned, and holds the sum of one part. Narrower lanes make for more of them in a register.
#define WHOLE_SUM(name, T, Partial, term)                                                                    \
  KERNEL(name##_rows) {                                                                                      \
    (void)notes;                                                                                             \
    FOLD_ACROSS(T, Partial, , total += (Partial)(term), )                                                    \
  }                                                                                                          \
  KERNEL(name##_across) {                                                                                    \
    Partial sums[MD_MOST_LANES];                                                                             \
    memset(sums, 0, (size_t)part.lanes * sizeof *sums);                                                      \
    name##_rows(sums, notes, part);                                                                          \
    for (int i = 0; i < part.lanes; i++) ((uint64_t *)totals)[i] += sums[i];                                 \
  }                                                                                                          \
  KERNEL(name##_along) {                                                                                     \
    (void)notes;                                                                                             \
    for (int i = 0; i < part.lanes; i++) {                                                                   \
      Partial total = 0;                                                                                     \
      for (int k = 0; k < part.count; k++) {                                                                 \
        T value = LANE(T, i)[k];                                                                             \
        total += (Partial)(term);                                                                            \
      }                                                                                                      \
      ((uint64_t *)totals)[i] += total;                                                                      \
    }                                                                                                        \
  }

// ---- Extremes

// `holds` is the comparison by which the extreme so far holds its place against a later value, and `beats`
// the one by which that value takes it.
#define EXTREME(name, T, holds, beats)                                                                       \
  static inline bool name##_changes(T total, T value) { return !(total holds value) & (total == total); }    \
  static inline T name##_of(T total, T value) {                                                              \
    T number = value beats total ? value : total;                                                            \
    return value != value ? value : number;                                                                  \
  }                                                                                                          \
  static void name##_of_two(void *restrict out, const void *a, const void *b, int width) {                   \
    for (int x = 0; x < width; x++) ((T *)out)[x] = name##_of(((const T *)a)[x], ((const T *)b)[x]);         \
  }                                                                                                          \
  static void name##_of_three(void *restrict out, const void *a, const void *b, int width) {                 \
    for (int x = 0; x < width; x++)                                                                          \
      ((T *)out)[x] = name##_of(((T *)out)[x], name##_of(((const T *)a)[x], ((const T *)b)[x]));             \
  }                                                                                                          \
  KERNEL(name##_across) {                                                                                    \
    (void)notes;                                                                                             \
    FOLD_ACROSS(T, T, , total = name##_of(total, value), )                                                   \
  }                                                                                                          \
  KERNEL(name##_along) {                                                                                     \
    (void)notes;                                                                                             \
    for (int i = 0; i < part.lanes; i++) {                                                                   \
      T total = ((T *)totals)[i];                                                                            \
      for (int k = 0; k < part.count; k++) total = name##_of(total, LANE(T, i)[k]);                          \
      ((T *)totals)[i] = total;                                                                              \
    }                                                                                                        \
  }                                                                                                          \
  KERNEL(name##_position_across) {                                                                           \
    int16_t rows[MD_MOST_LANES];                                                                             \
    memset(rows, 0, (size_t)part.lanes * sizeof *rows);                                                      \
    int row = 0;                                                                                             \
    FOLD_ROWS(T, T, 1, int16_t best = rows[i],                                                               \
              best = name##_changes(total, value) ? (int16_t)(k + 1) : best;                                 \
              total = name##_of(total, value), rows[i] = best)                                               \
    note_rows(notes, rows, part);                                                                            \
  }                                                                                                          \
  KERNEL(name##_position_along) {                                                                            \
    for (int i = 0; i < part.lanes; i++) {                                                                   \
      T before = ((T *)totals)[i];                                                                           \
      name##_along((T *)totals + i, NULL, (md_fold_part){(const char *)LANE(T, i), 0, 1, part.count});       \
      if (name##_changes(before, ((T *)totals)[i]))                                                          \
        ((int64_t *)notes)[i] = part.start + find_##T(LANE(T, i), part.count, ((T *)totals)[i]) + 1;         \
    }                                                                                                        \
  }

// `rows` count from 1 within the part, and are 0 where the extreme lies before it.
static void note_rows(int64_t *restrict positions, const int16_t *rows, md_fold_part part) {
  for (int i = 0; i < part.lanes; i++) positions[i] = rows[i] ? part.start + rows[i] : positions[i];
}

// The index of the first `wanted`, which is among the values. Any NaN matches NaN.
#define FIND(T)                                                                                              \
  static inline int find_##T(const T *values, int count, T wanted) {                                         \
    if (sizeof(T) == 1) return (int)((const T *)memchr(values, (int)wanted, (size_t)count) - values);        \
    int k = 0;                                                                                               \
    while (values[k] != wanted && values[k] == values[k]) k++;                                               \
    return k;                                                                                                \
  }

// ---- All the kernels of one element type

#define OTHER_KERNELS(type, T, Count)                                                                        \
  REAL_SUM(squares_##type, T, squared((double)value - ((const double *)notes)[i]))                           \
  WHOLE_SUM(nonzeros_##type, T, Count, value != 0)                                                           \
  FIND(T)                                                                                                    \
  EXTREME(least_##type, T, <=, <)                                                                            \
  EXTREME(greatest_##type, T, >=, >)

#define FOLD(name)                                                                                           \
  { name##_across, name##_along }
#define EXTREMES(name)                                                                                       \
  { FOLD(name), FOLD(name##_position), name##_of_two, name##_of_three }
#define KERNELS(type)                                                                                        \
  {                                                                                                          \
    FOLD(sum_##type), FOLD(squares_##type), FOLD(nonzeros_##type), EXTREMES(least_##type),                   \
        EXTREMES(greatest_##type)                                                                            \
  }

WHOLE_SUM(sum_u8, uint8_t, uint32_t, value)
OTHER_KERNELS(u8, uint8_t, uint16_t)
REAL_SUM(sum_f32, float, value)
OTHER_KERNELS(f32, float, uint32_t)

// NOLINTEND(bugprone-macro-parentheses,misc-redundant-expression)

#endif
