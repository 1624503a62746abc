// The formats without annotation files.
#include "runtime/data/folders/folders.h"

#include <inttypes.h>

static md_status write_image(md_output *output) {
  return md_store_picture(output, md_output_path(output, "", output->extension).text);
}

const md_format md_images_format = {"images", 0, .read_folder = md_read_plain_folders, .write = write_image};

static md_status write_classified(md_output *output) {
  const md_writer *writer = output->writer;
  int64_t label = output->result.label;
  if (!(output->result.has & MD_LOSS_LABEL))
    return md_fail(output->context, MD_ERROR_ARGUMENT,
                   "class folders need (image, label), and the recipe gave no label");
  int position = md_class_position(writer->source, label);
  md_path folder =
      position >= 0 ? md_path_format("%s", writer->class_folders[position]) : md_class_text(writer, label);
  if (position < 0) output->losses |= MD_LOSS_CLASS_NUMBERS;
  // The stem of a sample from class folders starts with its class. One that changes class gets its index,
  // since the new folder may have a picture of the same name.
  if (!writer->source->format->has_class_folders) output->stem = md_path_join(folder.text, output->stem.text);
  else if (label != output->sample->label)
    output->stem =
        md_path_format("%s/%s~%" PRId64, folder.text, md_path_base(output->stem.text), output->index);
  return write_image(output);
}

static bool has_folder(const md_writer *writer, int split, int position) {
  md_path folder = md_path_join(writer->split_folders[split], writer->class_folders[position]);
  return md_is_folder(md_path_join(writer->options.folder, folder.text).text);
}

// torchvision's ImageFolder raises on an empty folder, so a class has one only in the splits where it occurs.
// Those that occur in none are listed, so that the others keep their labels.
static md_status note_empty_classes(md_records *records) {
  const md_writer *writer = records->writer;
  const md_dataset_facts *facts = &writer->source->facts;
  while (records->picture) MD_TRY(md_records_next(records)); // a merge brings each file with its record
  md_string list = {records->context};
  for (int i = 0; i < facts->class_count; i++) {
    bool occurs = false;
    for (int split = 0; split < facts->split_count; split++) {
      if (!has_folder(writer, split, i)) continue;
      occurs = true;
      if (i > 0 && !has_folder(writer, split, i - 1)) records->losses |= MD_LOSS_EMPTY_CLASS;
    }
    if (!occurs) md_string_format(&list, "%s\n", writer->class_folders[i]);
  }
  return list.length > 0 ? md_store_text(writer, MD_EMPTY_CLASSES, &list) : list.status;
}

static md_status finish_classes(md_records *records) {
  const md_writer *writer = records->writer;
  const md_dataset_facts *facts = &writer->source->facts;
  for (int i = 0; i < facts->class_count; i++) {
    if (facts->classes[i].label != i ||
        (i > 0 && strcmp(writer->class_folders[i - 1], writer->class_folders[i]) > 0))
      records->losses |= MD_LOSS_CLASS_NUMBERS;
  }
  return writer->options.part ? MD_OK : note_empty_classes(records); // one shard sees only its own pictures
}

const md_format md_classes_format = {"classes",
                                     1,
                                     .read_folder = md_read_class_folders,
                                     .has_class_folders = true,
                                     .write = write_classified,
                                     .finish = finish_classes,
                                     .holds = MD_LOSS_LABEL};

static md_status write_masked(md_output *output) {
  const md_result *result = &output->result;
  if (!result->mask.storage && !result->masks.storage && !result->polygons.first_ring)
    return md_fail(output->context, MD_ERROR_ARGUMENT,
                   "the format masks needs a mask or polygons, and this sample has none%s",
                   result->has & MD_LOSS_OTHER_VALUES
                       ? ". A plain Tensor is no Mask; md.wrap(result, mask) puts the type back"
                       : "");
  if (result->mask.storage) output->losses |= result->has & MD_LOSS_OUTLINES;
  MD_TRY(md_store_picture(output, md_output_path(output, "images", output->extension).text));
  return md_store_class_mask(output, md_output_path(output, "masks", "png").text, false);
}

static md_status finish_masks(md_records *records) {
  return md_store_class_list(records, "classes.txt", false);
}

const md_format md_masks_format = {"masks",
                                   2,
                                   .read_folder = md_read_mask_folders,
                                   .write = write_masked,
                                   .finish = finish_masks,
                                   .numbering = MD_MASK_VALUES,
                                   .holds = MD_LOSS_CLASS_MASK | MD_LOSS_OUTLINES | MD_LOSS_CROWDS};
