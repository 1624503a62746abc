#include "runtime/data/readers.h"

#include "runtime/core/numbers.h"
#include "runtime/data/words.h"

static md_folder open_folder(md_builder *builder, const char *parent, const char *name) {
  const char *path = md_arena_text(&builder->scratch, md_path_join(parent, name).text);
  return (md_folder){path, name, md_list_folder(builder, path)};
}

static const md_site *site_at(const md_data_survey *survey, const char *path) {
  for (size_t i = 0; i < survey->site_count; i++)
    if (strcmp(survey->sites[i]->path, path) == 0) return survey->sites[i];
  return NULL;
}

md_layout md_lay_out(md_builder *builder, const char *path, const md_data_survey *survey) {
  md_layout layout = {{path, "", md_list_folder(builder, path)}, .survey = survey};
  md_names splits = md_pick_splits(builder, path, &layout.root.listing.folders);
  for (size_t i = 0; i < splits.count; i++) {
    if (survey && !site_at(survey, md_path_join(path, splits.items[i]).text)) continue;
    md_folder split = open_folder(builder, path, splits.items[i]);
    // Kaggle's archives unpack to "seg_train/seg_train".
    const md_listing *inside = &split.listing;
    if (inside->folders.count == 1 && inside->files.count == 0 &&
        md_is_one_of(inside->folders.items[0], split.split))
      split = open_folder(builder, split.path, inside->folders.items[0]);
    split.split = splits.items[i];
    MD_APPEND(&builder->scratch, layout.splits, layout.split_count, split);
  }
  return layout;
}

const char *md_find_pictures(md_builder *builder, const md_layout *layout, const md_folder *folder) {
  const char *given = builder->options.images,
             *usual = md_find_subfolder(builder, folder, MD_PICTURE_FOLDERS);
  if (given) {
    md_path inner = md_path_join(given, folder->split);
    return md_is_folder(inner.text) ? md_arena_text(&builder->scratch, inner.text) : given;
  }
  if (usual) return usual;
  const md_site *own = site_at(layout->survey, folder->path);
  for (size_t i = 0; own && own->pictures_below > 0 && i < layout->survey->site_count; i++) {
    const md_site *site = layout->survey->sites[i];
    if (site->parent == own && site->pictures_below == own->pictures_below && site->split != site)
      return site->path;
  }
  return folder->path;
}

const char *md_find_annotations(md_builder *builder, const md_layout *layout, const md_folder *folder,
                                const char *kind) {
  const md_data_survey *survey = layout->survey;
  const md_site *own = site_at(survey, folder->path);
  const char *pictures = md_find_pictures(builder, layout, folder);
  MD_EACH(const md_finding, finding, survey->findings, survey->finding_count) {
    const md_site *site = finding->site, *outer = site;
    while (outer && outer != own && outer->parent != own) outer = outer->parent;
    if (!own || !outer || strcmp(finding->kind, kind) != 0) continue;
    if (outer != own && outer->split == outer && md_read_split_name(outer->name).may_be_split) continue;
    if (site == own) return own->path;
    if (site->pictures.count > 0 && !md_has_word(outer->name, MD_LABEL_WORDS))
      return builder->options.images ? outer->path : pictures;
    // A folder with pictures of its own is another data set.
    if (outer->pictures_below > 0 && !md_has_word(outer->name, MD_LABEL_WORDS)) continue;
    // "annotations/xmls" stands for "images", and "annotations/train" for "images/train".
    while (site != outer && md_is_folder(md_path_join(pictures, site->name).text)) site = site->parent;
    return site->parent == outer || site == outer ? site->path : outer->path;
  }
  return NULL;
}

size_t md_layout_select(md_builder *builder, const md_layout *layout,
                        bool (*has)(md_builder *builder, const md_layout *layout, const md_folder *folder),
                        const md_folder **out) {
  *out = &layout->root;
  if (has(builder, layout, &layout->root)) return 1;
  *out = layout->splits;
  for (size_t i = 0; i < layout->split_count; i++)
    if (has(builder, layout, &layout->splits[i])) return layout->split_count;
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
