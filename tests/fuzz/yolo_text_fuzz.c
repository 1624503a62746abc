// Any bytes as a YOLO label file: with classes that have names, with key points, and with neither.
#include "tests/fuzz/dataset.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char *const configs[] = {"train: images\nnames: [cat, dog]\n", "train: images\n",
                                        "train: images\nnc: 2\nkpt_shape: [2, 3]\nflip_idx: [1, 0]\n",
                                        "train: images\nnc: 2\nkpt_shape: [2, 2]\n"};
  if (size == 0) return 0;
  md_context context = new_context();
  const char *config = configs[*data % 4];
  put_picture(&context, "in/images/a.jpg");
  put(&context, "in/data.yaml", config, strlen(config));
  put(&context, "in/labels/a.txt", data + 1, size - 1);
  try_dataset(&context, "data.yaml", size);
  return 0;
}
