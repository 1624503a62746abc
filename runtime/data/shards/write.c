// WebDataset. A sample's members wait as files in a hidden folder, and finishing packs them in order. A
// record's payload is their names, one to a line.
#include "runtime/data/shards/shards.h"

#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>

#define PACKED ".moondog-packed"

enum { SAMPLES_PER_SHARD = 1000 };

// Notes a member, and gives the path that it waits at.
static md_path add_member(md_output *output, const char *extension) {
  md_string_format(&output->payload, "%s.%s\n", output->stem.text, extension);
  return md_output_path(output, MD_WAITING_FOLDER, extension);
}

// A whole COCO file of one image, so that a shard can be read without the others.
static md_status store_objects(md_output *output) {
  const md_result *result = &output->result;
  md_string text = {output->context};
  md_json_writer json;
  md_json_begin_object(&json, &text);
  md_json_open_list(&json, "images");
  md_coco_put_image(&json, output);
  md_json_close_list(&json);
  md_json_open_list(&json, "annotations");
  for (int i = 0; i < result->count && text.status == MD_OK; i++)
    text.status = md_coco_put_annotation(&json, output, &result->objects[i], true);
  md_json_close_list(&json);
  md_json_open_list(&json, "categories");
  for (int i = 0; i < result->count; i++) {
    bool is_new = true;
    for (int earlier = 0; earlier < i; earlier++)
      is_new &= result->objects[earlier].label != result->objects[i].label;
    if (is_new) md_coco_put_category(&json, output->writer, result->objects[i].label);
  }
  md_json_close_list(&json);
  md_json_end_object(&json, "\n");
  return md_store_text(output->writer, add_member(output, "coco.json").text, &text);
}

static md_status copy_member(md_output *output, const md_source_file *member) {
  md_path name = md_path_confine(md_path_base(md_path_tidy(member->path, false).text));
  const char *extension = md_member_extension(name.text);
  if (md_is_one_of(extension, MD_LABEL_MEMBERS) && (output->result.has & MD_LOSS_LABEL)) return MD_OK;
  if (md_result_has_map(&output->result, extension)) return MD_OK;
  if (!*extension || md_is_one_of(extension, output->extension)) {
    output->losses |= MD_LOSS_UNKNOWN_FIELDS;
    return MD_OK;
  }
  if (md_image_format_for_name(name.text) != MD_IMAGE_UNKNOWN || md_path_has_extension(name.text, "npy npz"))
    output->losses |= MD_LOSS_COPIED_MEMBERS;
  md_buffer *bytes = NULL;
  md_status status = md_blame_source(md_source_read(output->context, member, &bytes));
  return md_store_buffer(output, add_member(output, extension).text, status, &bytes);
}

static md_status store_extras(md_output *output) {
  md_string text = {output->context};
  md_json_writer json;
  md_json_begin_object(&json, &text);
  md_json_open_object(&json, "fields");
  md_put_extras(&json, output, NULL, "");
  md_json_close_object(&json);
  md_json_open_object(&json, "pictures");
  for (int i = 0; i < output->extra_count && text.status == MD_OK; i++) {
    const md_extra *extra = &output->extras[i];
    if (extra->kind != MD_EXTRA_PICTURE) continue;
    // The number keeps it from the extensions that stand for a mask.
    md_path extension = md_path_format("%s-%d.%s", md_path_base(md_path_confine(extra->name).text), i + 1,
                                       md_extra_extension(output, extra));
    md_json_put_string(&json, extra->name, extension.text);
    text.status = md_store_extra_picture(output, extra, add_member(output, extension.text).text);
  }
  md_json_close_object(&json);
  md_json_end_object(&json, "\n");
  return md_store_text(output->writer, add_member(output, MD_FIELDS_MEMBER).text, &text);
}

static md_status write_members(md_output *output) {
  const md_result *result = &output->result;
  md_string text = {output->context};
  MD_TRY(md_store_picture(output, add_member(output, output->extension).text));
  for (int i = 0; i < result->map_count; i++) add_member(output, result->maps[i].extension);
  if (result->mask.storage)
    MD_TRY(md_store_mask(output, add_member(output, "mask.png").text, &result->mask, false));
  for (int i = 0; i < output->sample->member_count; i++)
    MD_TRY(copy_member(output, &output->sample->members[i]));
  if (output->extras) MD_TRY(store_extras(output));
  if (result->has & MD_LOSS_LABEL) {
    md_string_format(&text, "%" PRId64, result->label);
    return md_store_text(output->writer, add_member(output, "cls").text, &text);
  }
  return result->has_objects ? store_objects(output) : MD_OK;
}

typedef struct packer {
  md_records *records;
  md_sink sink;
  struct archive *archive;
  md_status status; // of the last write
} packer;

static la_ssize_t on_write(struct archive *archive, void *user, const void *bytes, size_t size) {
  (void)archive;
  packer *p = user;
  if (p->status == MD_OK) p->status = md_new_file_write(p->records->context, &p->sink.file, bytes, size);
  return p->status == MD_OK ? (la_ssize_t)size : -1;
}

static md_status check(const packer *p, bool succeeded) {
  if (succeeded || p->status != MD_OK) return p->status;
  const char *reason = p->archive ? archive_error_string(p->archive) : NULL;
  return md_fail(p->records->context, MD_ERROR_IO, "cannot write %s: %s", p->sink.file.path,
                 reason ? reason : "not enough memory");
}

static md_status pack_member(packer *p, const char *name) {
  const md_records *records = p->records;
  md_path folder = md_path_join(MD_WAITING_FOLDER, records->writer->split_folders[records->sample->split]);
  md_path path = md_path_format("%s/%s/%s", records->writer->options.folder, folder.text, name);
  md_buffer *bytes = NULL;
  MD_TRY(md_file_read(records->context, path.text, INT64_MAX, &bytes));
  struct archive_entry *entry = archive_entry_new();
  if (entry) {
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)bytes->size);
  }
  md_status status =
      check(p, entry && archive_write_header(p->archive, entry) >= ARCHIVE_WARN &&
                   archive_write_data(p->archive, bytes->data, bytes->size) == (la_ssize_t)bytes->size);
  archive_entry_free(entry);
  md_buffer_release(bytes);
  return status;
}

// GNU's format takes a name's bytes as they are, whatever the locale.
static md_status pack_samples(packer *p, int split) {
  md_records *records = p->records;
  p->archive = archive_write_new();
  MD_TRY(check(p, p->archive && archive_write_set_format_gnutar(p->archive) == ARCHIVE_OK &&
                      archive_write_open(p->archive, p, NULL, on_write, NULL) == ARCHIVE_OK));
  for (int count = 0; count < SAMPLES_PER_SHARD && md_records_in_split(records, split); count++) {
    for (md_span rest = records->payload, name; md_span_next_line(&rest, &name);)
      MD_TRY(pack_member(p, md_path_confine(md_path_format("%.*s", (int)name.length, name.text).text).text));
    MD_TRY(md_records_next(records));
  }
  return check(p, archive_write_close(p->archive) == ARCHIVE_OK);
}

static md_status pack_shard(md_records *records, int number) {
  int split = records->sample->split;
  const char *name = records->writer->split_folders[split];
  packer p = {records};
  md_status status =
      md_sink_open(records, md_path_format("%s-%06d", *name ? name : "shard", number).text, ".tar", &p.sink);
  if (status == MD_OK) status = pack_samples(&p, split);
  p.status = status == MD_OK ? MD_OK : MD_ERROR_IO; // freeing an open archive would write its end
  archive_write_free(p.archive);
  return md_sink_close(&p.sink, status);
}

// The members go only when all shards are whole, and by one rename, so that a finish can be repeated at any
// moment. Those of one part of a run stay for the merge.
static md_status finish_shards(md_records *records) {
  const md_writer_options *options = &records->writer->options;
  md_path waiting = md_path_join(options->folder, MD_WAITING_FOLDER),
          packed = md_path_join(options->folder, PACKED);
  bool has_members = md_is_folder(waiting.text);
  for (int number = 0, split = -1; has_members && records->picture; number++) {
    if (records->sample->split != split) number = 0;
    split = records->sample->split;
    MD_TRY(pack_shard(records, number));
  }
  MD_TRY(md_store_class_list(records, "classes.txt", false));
  md_os_remove_tree(packed.text);
  if (options->keeps_waiting_files || !has_members) return MD_OK;
  if (md_os_rename(waiting.text, packed.text) && md_os_remove_tree(packed.text)) return MD_OK;
  return md_fail_system(records->context, "remove", waiting.text);
}

// A member's key ends at the first dot of its name.
static md_path without_dots(const char *stem) {
  md_path path = md_path_format("%s", stem);
  for (char *dot; (dot = strchr(md_path_base(path.text), '.'));) *dot = '_';
  return path;
}

const md_format md_webdataset_format = {"webdataset",
                                        6,
                                        .read_file = md_read_shards,
                                        .read_folder = md_read_shard_folder,
                                        .write = write_members,
                                        .finish = finish_shards,
                                        .fit_stem = without_dots,
                                        .holds_coco_fields = true,
                                        .holds_fields = MD_FIELDS_OF_RECORDS,
                                        .holds_pictures = true,
                                        .holds = MD_LOSS_LABEL | MD_LOSS_BOXES | MD_LOSS_OUTLINES |
                                                 MD_LOSS_POINTS | MD_LOSS_CLASS_MASK | MD_LOSS_CROWDS |
                                                 MD_LOSS_DIFFICULT};
