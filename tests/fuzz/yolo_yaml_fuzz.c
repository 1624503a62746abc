// Any bytes as YOLO's data.yaml.
#include "runtime/data/yolo/yaml.h"
#include "tests/fuzz/dataset.h"

// The reader lists the folders that it is given, and must be given only ours.
static bool leads_outside(md_context *context, md_span text) {
  yaml_document_t document;
  if (md_text_is_utf16(text.text, text.length)) return true;
  if (md_yaml_load(context, "", text, &document) != MD_OK) return false;
  bool outside = false;
  for (const yaml_node_t *node = document.nodes.start; node < document.nodes.top; node++) {
    md_path path = md_path_tidy(md_yaml_text(node) ? md_yaml_text(node) : "", false);
    outside |=
        *path.text == '/' || strstr(path.text, "..") || strstr(path.text, "//") || strstr(path.text, "yaml");
  }
  yaml_document_delete(&document);
  return outside;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char rows[] = "0 0.5 0.5 0.2 0.2\n", list[] = "images/val/b.jpg\n";
  md_context context = new_context();
  size_t mark = md_text_mark_size(data, size);
  if (leads_outside(&context, (md_span){(const char *)data + mark, size - mark})) {
    md_context_release(&context);
    return 0;
  }
  put_picture(&context, "in/images/train/a.jpg");
  put_picture(&context, "in/images/val/b.jpg");
  put(&context, "in/labels/train/a.txt", rows, strlen(rows));
  put(&context, "in/val.txt", list, strlen(list));
  put(&context, "in/data.yaml", data, size);
  try_dataset(&context, "data.yaml", size);
  return 0;
}
