#include "runtime/math/generate.h"

#include "runtime/core/numbers.h"

enum { CHUNK = 256, ELEMENTS_BETWEEN_POLLS = 1 << 18 };

static int significand_bits(md_dtype dtype) {
  return dtype == MD_FLOAT16 ? 11 : dtype == MD_BFLOAT16 ? 8 : dtype == MD_FLOAT32 ? 24 : 53;
}

// Counts from the nearer end, so that both ends are exact.
static double between(double first, double last, int64_t i, int64_t count) {
  double step = count > 1 ? (last - first) / (double)(count - 1) : 0;
  return 2 * i < count ? first + step * (double)i : last - step * (double)(count - 1 - i);
}

static md_wide element(md_random *random, const md_series *series, int bits, int64_t i, int64_t count) {
  uint64_t first = (uint64_t)series->first.integer, second = (uint64_t)series->second.integer;
  switch (series->kind) {
  case MD_SERIES_INTEGERS: return (md_wide){(int64_t)(first + (uint64_t)i * second)};
  case MD_SERIES_REALS: return (md_wide){.real = series->first.real + (double)i * series->second.real};
  case MD_SERIES_BETWEEN:
    return (md_wide){.real = between(series->first.real, series->second.real, i, count)};
  case MD_SERIES_UNIFORM:
    return (md_wide){.real = (double)(int64_t)(md_random_bits(random) >> (64 - bits)) /
                             (double)((int64_t)1 << bits)};
  case MD_SERIES_NORMAL: return (md_wide){.real = md_random_normal(random)};
  default: return (md_wide){(int64_t)(first + md_random_up_to(random, second - first))};
  }
}

md_status md_generate(md_context *context, md_series series, const md_tensor *out) {
  bool is_integer = series.kind == MD_SERIES_INTEGERS || series.kind == MD_SERIES_RANDOM_INTEGERS;
  int64_t count = md_tensor_count(out);
  int bits = significand_bits(out->dtype);
  for (int64_t done = 0; done < count; done += CHUNK) {
    md_wide values[CHUNK];
    int length = (int)MD_MIN(count - done, CHUNK);
    for (int i = 0; i < length; i++) values[i] = element(&context->random, &series, bits, done + i, count);
    md_cast_row(out->dtype, (char *)md_tensor_bytes(out) + done * md_dtype_size(out->dtype),
                is_integer ? MD_INT64 : MD_FLOAT64, values, length);
    if (done % ELEMENTS_BETWEEN_POLLS == 0) MD_TRY(md_poll(context));
  }
  return MD_OK;
}

void md_shuffle(md_context *context, const md_tensor *out) {
  int64_t *values = md_tensor_bytes(out);
  for (int64_t last = md_tensor_count(out) - 1; last > 0; last--) {
    uint64_t other = md_random_up_to(&context->random, (uint64_t)last);
    int64_t moved = values[other];
    values[other] = values[last];
    values[last] = moved;
  }
}
