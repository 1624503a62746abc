#include "runtime/data/duplicates.h"

#include "runtime/data/index.h"
#include "runtime/os/files.h"

#include <inttypes.h>
#include <stdio.h>

md_status md_digest_picture(md_context *context, const md_tensor *picture, uint64_t *out) {
  md_tensor dense = {0};
  MD_TRY(md_tensor_dense(context, picture, picture->dtype, &dense));
  const char *bytes = md_tensor_bytes(&dense);
  size_t size = (size_t)md_tensor_count(&dense) * (size_t)md_dtype_size(dense.dtype), at = 0;
  uint64_t digest = (uint64_t)dense.shape[dense.ndim - 1], word;
  for (; at + sizeof word <= size; at += sizeof word) {
    memcpy(&word, bytes + at, sizeof word);
    digest = md_random_mix(digest + word + 1);
  }
  for (; at < size; at++) digest = md_random_mix(digest + (uint8_t)bytes[at] + 1);
  md_tensor_release(&dense);
  *out = digest | 1;
  return MD_OK;
}

static bool is_reported(const md_dataset *dataset, const md_sample *a, const md_sample *b) {
  bool has_training = dataset->splits[a->split].role == MD_SPLIT_TRAINING ||
                      dataset->splits[b->split].role == MD_SPLIT_TRAINING;
  return has_training && md_os_same_file(md_os_facts(a->picture.path), md_os_facts(b->picture.path));
}

md_status md_find_duplicates(md_context *context, const md_dataset *dataset, const uint64_t *digests,
                             int64_t *twins) {
  md_status status = MD_OK;
  md_arena memory = {context, &status};
  md_name_map firsts[MD_SPLIT_TEST + 1] = {0}; // for each role, from a digest to a sample
  for (int64_t i = 0; i < dataset->facts.length; i++) {
    const md_sample *sample = &dataset->samples[i];
    md_split_role own = dataset->splits[sample->split].role;
    twins[i] = -1;
    if (!digests[i] || own == MD_SPLIT_UNKNOWN) continue;
    char key[17];
    snprintf(key, sizeof key, "%" PRIx64, digests[i]);
    for (md_split_role role = MD_SPLIT_TRAINING; role <= MD_SPLIT_TEST && twins[i] < 0; role++)
      if (role != own) twins[i] = md_name_map_find(&firsts[role], key);
    if (twins[i] >= 0 && is_reported(dataset, sample, &dataset->samples[twins[i]])) twins[i] = -1;
    int64_t *first = md_name_map_at(&memory, &firsts[own], key);
    if (*first < 0) *first = i;
  }
  md_arena_release(&memory);
  return status;
}
