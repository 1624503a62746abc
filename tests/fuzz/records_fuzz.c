// Any bytes as the annotation file of a format that is written in Lua. The first byte chooses the format.
#include "bindings/engine/loader/scripts.h"
#include "tests/fuzz/dataset.h"

// In the order of seeds/records.lua.
static const struct {
  const char *kind, *file, *picture;
} formats[] = {
    {"labelme", "a.json", "a.jpg"},
    {"cvat", "annotations.xml", "images/a.jpg"},
    {"label-studio", "export.json", "images/a.jpg"},
    {"dota", "labelTxt/a.txt", "images/a.jpg"},
    {"kitti", "label_2/a.txt", "image_2/a.jpg"},
    {"coco-panoptic", "annotations/panoptic_val2017.json", "val2017/a.jpg"},
    {"hugging-face", "metadata.jsonl", "a.jpg"},
    {"table", "boxes.csv", "images/a.jpg"},
    {"darknet", "obj/a.txt", "obj/a.jpg"},
    {"darknet", "obj.data", "obj/a.jpg"},
    {"hugging-face", "metadata.csv", "a.jpg"},
};

static void put_text(md_context *context, const char *folder, const char *name, const char *text) {
  put(context, md_path_join(folder, name).text, text, strlen(text));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0) return 0;
  size_t chosen = data[0] % (sizeof formats / sizeof *formats);
  const char *kind = formats[chosen].kind;
  md_context context = new_context();
  md_path name = md_path_format("%zu", chosen), folder = md_path_join("in", name.text);
  put_picture(&context, md_path_join(folder.text, formats[chosen].picture).text);
  put(&context, md_path_join(folder.text, formats[chosen].file).text, data + 1, size - 1);
  if (strcmp(kind, "darknet") == 0) put_text(&context, folder.text, "train.txt", "obj/a.jpg\n");
  if (strcmp(kind, "coco-panoptic") == 0)
    put_picture(&context, md_path_join(folder.text, "annotations/panoptic_val2017/a.png").text);
  try_dataset_with(&context, name.text, size,
                   (md_dataset_options){.kind = kind, .run_script = md_run_script});
  return 0;
}
