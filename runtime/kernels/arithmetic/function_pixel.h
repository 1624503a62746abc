// The elementary functions of float32 values. They are series in doubles with no branch or table, so they
// vectorize and give the same bits on every machine. Their relative error is about 1e-11: rounded to float32,
// that is the nearest value in all but about one case in 10,000, and its neighbour in those.
#ifndef MD_KERNELS_ARITHMETIC_FUNCTION_PIXEL_H
#define MD_KERNELS_ARITHMETIC_FUNCTION_PIXEL_H

#include "runtime/kernels/pixel.h"

#include <math.h>
#include <string.h>

#define MD_HALF_TURN 3.14159265358979323846
#define MD_LN_2 0.693147180559945309417
// Adding this rounds a double to a whole number, which the low bits of the sum then hold.
#define MD_ROUNDER 0x1.8p52

MD_PIXEL uint64_t md_double_bits(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

MD_PIXEL double md_double_from_bits(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// Four terms of a series, in two halves that the processor can work on side by side.
MD_PIXEL double md_cubic(double x, double c0, double c1, double c2, double c3) {
  return (c0 + c1 * x) + (x * x) * (c2 + c3 * x);
}

// Past 150 either way it stays at values that round to float32's 0 and infinity. NaN stays.
MD_PIXEL double md_series_exp(double x) {
  x = -150 > x ? -150 : x;
  x = 150 < x ? 150 : x;
  double rounded = x * (1 / MD_LN_2) + MD_ROUNDER;
  double r = x - (rounded - MD_ROUNDER) * MD_LN_2, r4 = (r * r) * (r * r);
  double high =
      md_cubic(r, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040) + r4 * (1.0 / 40320 + r * (1.0 / 362880));
  double power_of_two = md_double_from_bits((md_double_bits(rounded) + 1023) << 52);
  return (md_cubic(r, 1, 1, 1.0 / 2, 1.0 / 6) + r4 * high) * power_of_two;
}

// Of a finite number above 0.
MD_PIXEL double md_series_log(double x) {
  const uint64_t one = 0x3ff0000000000000U, root_of_half = 0x3fe6a09e667f3bcdU;
  uint64_t biased = (md_double_bits(x) + (one - root_of_half)) >> 52;
  double exponent = md_double_from_bits(md_double_bits(0x1p52) | biased) - (0x1p52 + 1023);
  double rest = md_double_from_bits(md_double_bits(x) - (biased << 52) + one); // from 1/sqrt(2) to sqrt(2)
  double s = (rest - 1) / (rest + 1), z = s * s, z4 = (z * z) * (z * z);       // the series of atanh
  double sum =
      md_cubic(z, 2, 2.0 / 3, 2.0 / 5, 2.0 / 7) + z4 * md_cubic(z, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15);
  return exponent * MD_LN_2 + s * sum;
}

// The greatest angle that md_series_sin takes.
#define MD_GREATEST_ANGLE 1e6F

// The sine of x plus `half_turns` times pi. That is 0 for the sine and 0.5 for the cosine.
MD_PIXEL double md_series_sin(double x, double half_turns) {
  const double pi_high = 0x1.921fb544p1, pi_low = 0x1.0b4611a626331p-33; // the first product is exact
  double rounded = (x * (1 / MD_HALF_TURN) + half_turns) + MD_ROUNDER;
  double removed = (rounded - MD_ROUNDER) - half_turns;
  double r = (x - removed * pi_high) - removed * pi_low, z = r * r, z4 = (z * z) * (z * z);
  double high = md_cubic(z, 1.0 / 362880, -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000);
  double sine = r * (md_cubic(z, 1, -1.0 / 6, 1.0 / 120, -1.0 / 5040) + z4 * high);
  return md_double_from_bits(md_double_bits(sine) ^ md_double_bits(rounded) << 63);
}

// Both are finite, and one is not 0.
MD_PIXEL double md_series_atan2(double y, double x) {
  double across = fabs(x), up = fabs(y);
  double lesser = up > across ? across : up, greater = up > across ? up : across;
  // Past 22.5 degrees the angle is measured from the diagonal, which keeps the series short.
  double turned = lesser > 0.4142 * greater ? 1 : 0;
  double t = (lesser - turned * greater) / (greater + turned * lesser), z = t * t, z4 = (z * z) * (z * z);
  double sum = md_cubic(z, 1.0 / 17, -1.0 / 19, 1.0 / 21, -1.0 / 23) + z4 * (1.0 / 25);
  sum = md_cubic(z, 1.0 / 9, -1.0 / 11, 1.0 / 13, -1.0 / 15) + z4 * sum;
  double angle = turned * (MD_HALF_TURN / 4) + t * (md_cubic(z, 1, -1.0 / 3, 1.0 / 5, -1.0 / 7) + z4 * sum);
  angle = up > across ? MD_HALF_TURN / 2 - angle : angle;
  return copysign(x < 0 ? MD_HALF_TURN - angle : angle, y);
}

// Of a right triangle whose hypotenuse is 1. Past 1 it is NaN, which md_series_atan2 passes on.
MD_PIXEL double md_other_leg(double leg) { return sqrt((1 - leg) * (1 + leg)); }

MD_PIXEL double md_series_tanh(double x) {
  double grown = md_series_exp(2 * x);
  return fabs(x) < 1e-5 ? x : (grown - 1) / (grown + 1);
}

// Both are finite, and the base is not negative. Black pixels are common, so 0 is handled here.
MD_PIXEL float md_series_pow(float base, float exponent) {
  float power = (float)md_series_exp(exponent * md_series_log(base));
  float of_zero = exponent > 0 ? 0.0F : exponent == 0 ? 1.0F : INFINITY;
  return base == 0 ? of_zero : power;
}

// Exact for float32 values whose quotient is below 2 to the 24th, since the product then fits a double.
MD_PIXEL double md_small_fmod(double a, double b) {
  double quotient = fabs(a / b), nearest = (quotient + MD_ROUNDER) - MD_ROUNDER;
  return copysign(fabs(a) - (nearest > quotient ? nearest - 1 : nearest) * fabs(b), a);
}

#endif
