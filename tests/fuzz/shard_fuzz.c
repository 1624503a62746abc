// Any bytes as a tar shard. Headers get their checksums, or hardly a change to one would be read.
#include "tests/fuzz/dataset.h"

enum { BLOCK = 512, CHECKSUM_AT = 148, CHECKSUM_BYTES = 8, MAGIC_AT = 257 };

static void mend_checksum(char *block) {
  if (memcmp(block + MAGIC_AT, "ustar", strlen("ustar")) != 0) return;
  memset(block + CHECKSUM_AT, ' ', CHECKSUM_BYTES);
  unsigned sum = 0;
  for (int i = 0; i < BLOCK; i++) sum += (unsigned char)block[i];
  snprintf(block + CHECKSUM_AT, CHECKSUM_BYTES, "%06o", sum);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  md_context context = new_context();
  char *shard = md_copy_text(&context, (const char *)data, size);
  for (size_t at = 0; at + BLOCK <= size; at += BLOCK) mend_checksum(shard + at);
  put(&context, "in/train-0.tar", shard, size);
  md_free(shard);
  try_dataset(&context, "train-0.tar", size);
  return 0;
}
