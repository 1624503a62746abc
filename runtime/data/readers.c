#include "runtime/data/readers.h"

size_t md_layout_select(md_builder *builder, const md_layout *layout,
                        bool (*has)(md_builder *builder, const md_folder *folder), const md_folder **out) {
  *out = &layout->root;
  if (has(builder, &layout->root)) return 1;
  *out = layout->splits;
  for (size_t i = 0; i < layout->split_count; i++)
    if (has(builder, &layout->splits[i])) return layout->split_count;
  return 0;
}

void md_read_annotations(md_builder *builder, const md_source_file *file,
                         void (*read)(md_builder *builder, md_span text)) {
  if (builder->status != MD_OK) return;
  md_context *context = builder->context;
  md_buffer *text = NULL;
  md_build_at(builder, file->path, builder->place.sample);
  if (!file->archive) md_build_input(builder, MD_INPUT_FOLDER, md_path_parent(file->path).text);
  md_status status =
      !file->archive ? md_build_read_text(builder, file->path, &text)
      : file->size > context->limits.annotation_bytes
          ? md_fail(context, MD_ERROR_LIMIT, "%s: is past the limit annotation_bytes", file->path)
          : md_source_read(context, file, &text);
  if (status == MD_OK) read(builder, (md_span){text->data, text->size});
  else md_build_blame(builder, "unreadable annotation files", status);
  md_buffer_release(text);
  md_build_at(builder, "", builder->place.sample);
}
