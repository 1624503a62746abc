// Any bytes as a COCO file.
#include "tests/fuzz/dataset.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  md_context context = new_context();
  put_picture(&context, "in/a.jpg");
  put_picture(&context, "in/b.jpg");
  put(&context, "in/instances.json", data, size);
  try_dataset(&context, "instances.json", size);
  return 0;
}
