#include "runtime/core/numbers.h"
#include "runtime/data/class_masks.h"
#include "runtime/data/format.h"

// Opening must stay quick. A later mask that does not fit the decision is an error of its sample.
#define MOST_SURVEYED_PIXELS (INT64_C(1) << 26)

static bool has_class_masks(const md_dataset *dataset) {
  for (int64_t i = 0; i < dataset->facts.length; i++)
    if (dataset->samples[i].mask.path) return true;
  return false;
}

// Padding, and painting objects, both take 0 for the background. YOLO's numbers stay, as data.yaml has them.
void md_put_background_first(md_builder *builder) {
  md_dataset *dataset = builder->dataset;
  md_class *classes = dataset->classes;
  int found = 0, count = dataset->facts.class_count;
  while (found < count && !md_is_background_name(classes[found].name)) found++;
  if (found == count || classes[found].label <= 0 || classes[found].label > 255 || dataset->has_masks_dir ||
      !has_class_masks(dataset))
    return;
  int background = dataset->stored_background = (int)classes[found].label;
  for (int i = 0; i < count; i++) classes[i].label = md_label_of_stored(dataset, classes[i].label);
  for (int64_t i = 0; i < dataset->object_count; i++)
    dataset->objects[i]->label = md_label_of_stored(dataset, dataset->objects[i]->label);
  if (dataset->colors.count > background) md_move_color_first(&dataset->colors, background);
  // VOC's background is no class.
  if (dataset->format->has_colored_masks) classes[found] = classes[--dataset->facts.class_count];
}

static bool may_be_binary(const md_dataset *dataset) {
  bool has_own_classes = dataset->has_class_list || !dataset->format->has_colored_masks;
  int others = 0;
  for (int i = 0; i < dataset->facts.class_count && has_own_classes; i++) {
    if (dataset->classes[i].label > 1) return false;
    others++;
  }
  bool has_only_masks =
      dataset->facts.shape == MD_CALL_MASK || (dataset->object_count == 0 && has_class_masks(dataset));
  return has_only_masks && others <= 2 && dataset->colors.count == 0;
}

bool md_are_masks_binary(md_builder *builder, bool *has_white) {
  const md_dataset *dataset = builder->dataset;
  if (builder->status != MD_OK || builder->drops_class_masks || !may_be_binary(dataset)) return false;
  int64_t length = dataset->facts.length, pixels = 0, stride = MD_MAX(length / 16, 1);
  // Far apart at first, so that the limit does not end the survey within one folder.
  for (int64_t start = 0; start < stride; start++)
    for (int64_t i = start; i < length && pixels < MOST_SURVEYED_PIXELS && md_build_goes_on(builder);
         i += stride) {
      if (!dataset->samples[i].mask.path) continue;
      md_tensor mask = {0};
      md_mask_look look;
      md_status status = md_peek_mask(builder->context, dataset, &dataset->samples[i].mask, &look, &mask);
      if (status == MD_ERROR_MEMORY) md_build_check(builder, status);
      size_t count = status == MD_OK ? (size_t)md_tensor_count(&mask) : 0;
      pixels += (int64_t)MD_MAX(count, (size_t)1 << (status == MD_OK ? 12 : 22));
      if (count > 0 && look == MD_MASK_BLACK_AND_WHITE)
        *has_white |= memchr(md_tensor_bytes(&mask), 255, count) != NULL;
      md_tensor_release(&mask);
      if (status == MD_OK && look != MD_MASK_BLACK_AND_WHITE) return false;
    }
  return *has_white;
}

void md_take_masks_as_binary(md_builder *builder) {
  md_dataset *dataset = builder->dataset;
  dataset->facts.has_binary_masks = true;
  if (dataset->format->has_colored_masks && !dataset->has_class_list) dataset->facts.class_count = 0;
  if (dataset->facts.class_count == 1 && !md_is_background_name(dataset->classes[0].name))
    dataset->classes[0].label = 1;
  for (int i = 0; i < dataset->facts.class_count; i++)
    if (dataset->classes[i].label == 1) return;
  md_class foreground = {1, "foreground", "", ""};
  md_class *classes = md_arena_alloc(&builder->scratch, 2 * sizeof *classes);
  if (!classes) return;
  if (dataset->facts.class_count > 0) classes[0] = dataset->classes[0];
  classes[dataset->facts.class_count++] = foreground;
  dataset->classes = classes;
  dataset->has_implied_class = true;
}
