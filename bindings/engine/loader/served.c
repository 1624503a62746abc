#include "bindings/engine/loader/served.h"

md_status md_served_make(md_context *context, const md_dataset_split *split, const bool *is_served,
                         md_served *out) {
  *out = (md_served){0};
  int64_t count = 0;
  for (int64_t i = 0; i < split->length; i++) count += is_served[i];
  if (count == 0 || count == split->length) return MD_OK;
  out->indices = md_alloc(context, (size_t)count * sizeof *out->indices);
  if (!out->indices) return MD_ERROR_MEMORY;
  for (int64_t i = 0; i < split->length; i++)
    if (is_served[i]) out->indices[out->count++] = split->first + i;
  return MD_OK;
}

void md_served_release(md_served *served) {
  md_free(served->indices);
  *served = (md_served){0};
}

static int64_t count_below(const md_served *served, int64_t index) {
  int64_t low = 0, high = served->count;
  while (low < high) {
    int64_t middle = low + (high - low) / 2;
    if (served->indices[middle] < index) low = middle + 1;
    else high = middle;
  }
  return low;
}

int64_t md_served_for(const md_served *served, const md_dataset *dataset, int64_t index, md_random *random) {
  int64_t position = count_below(served, index);
  if (position < served->count && served->indices[position] == index) return index;
  const md_dataset_split *split = md_dataset_item_at(dataset, index).split;
  int64_t first = count_below(served, split->first), end = count_below(served, split->first + split->length);
  if (first == end) return index;
  return served->indices[first + (int64_t)md_random_up_to(random, (uint64_t)(end - first - 1))];
}
