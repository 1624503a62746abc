// Any bytes as a VOC annotation. What follows a NUL is the list of classes, and an image set.
#include "tests/fuzz/dataset.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  md_context context = new_context();
  size_t length = strnlen((const char *)data, size), rest = length + (length < size);
  put_picture(&context, "in/JPEGImages/a.jpg");
  put(&context, "in/Annotations/a.xml", data, length);
  put(&context, "in/labelmap.txt", data + rest, size - rest);
  put(&context, "in/ImageSets/Main/train.txt", data + rest, size - rest);
  try_dataset(&context, "", size);
  return 0;
}
