#include "bindings/engine/runs/finish.h"

#include "bindings/engine/runs/guard.h"
#include "runtime/core/numbers.h"
#include "runtime/data/output.h"

#include <inttypes.h>

// Reads the journals one after the other for the writer, and writes the manifest on the way.
typedef struct finisher {
  md_run_output *output;
  const char *const *journals; // those that are left
  int64_t journal_count;
  md_manifest journal;
  md_path from; // its folder
  bool is_elsewhere;
  int64_t next; // the number of a result
  md_sink manifest;
} finisher;

static md_status read_entry(finisher *f, bool *found) {
  md_context *context = f->output->context;
  for (*found = false;; f->journals++, f->journal_count--) {
    if (f->journal.file) MD_TRY(md_manifest_next(&f->journal, found));
    if (*found || f->journal_count == 0) return MD_OK;
    md_manifest_close(&f->journal);
    MD_TRY(md_manifest_open(context, *f->journals, &f->journal));
    MD_TRY(md_run_header_compare(context, &f->journal.header, f->output->header));
    f->from = md_path_parent(*f->journals);
    f->is_elsewhere = !md_is_same_file(f->from.text, f->output->target->folder);
  }
}

static md_status bring(finisher *f, const char *path) {
  md_context *context = f->output->context;
  md_path to = md_path_join(f->output->target->folder, path);
  MD_TRY(md_run_folder_claim(context, &f->output->folder, path));
  MD_TRY(md_make_folders(context, md_path_parent(to.text).text));
  md_buffer *bytes;
  MD_TRY(md_file_read(context, md_path_join(f->from.text, path).text, context->limits.tensor_bytes, &bytes));
  md_status status = md_file_write(context, to.text, bytes->data, bytes->size);
  md_buffer_release(bytes);
  return status;
}

static md_status take_entry(finisher *f, const md_manifest_entry *entry) {
  const md_run_target *target = f->output->target;
  MD_EACH_FILE(path, entry->files.paths) {
    md_path whole = md_path_join(f->from.text, path);
    if (md_os_facts(whole.text).kind == MD_PATH_MISSING)
      return md_fail(f->output->context, MD_ERROR_IO, "%s was written, and is missing now", whole.text);
    if (f->is_elsewhere) MD_TRY(bring(f, path));
  }
  if (f->journal.header.shards != f->output->header->shards) // a run has shown its progress already
    target->progress(target->user, f->next + 1, f->output->numbering.end);
  md_manifest_add_entry(&f->manifest.text, entry);
  return md_sink_flush(&f->manifest, false);
}

static md_status next_record(md_context *context, void *user, const void **bytes, size_t *size) {
  finisher *f = user;
  const md_manifest_entry *entry = &f->journal.entry;
  const md_numbering *numbering = &f->output->numbering;
  for (*bytes = NULL; !*bytes && f->next < numbering->end; f->next++) {
    bool found;
    MD_TRY(read_entry(f, &found));
    if (!found || !md_is_entry_of(numbering, entry, f->next))
      return md_fail(context, MD_ERROR_FORMAT, "%s is damaged: it lacks sample %" PRId64, f->journal.name,
                     md_numbering_place(numbering, f->next).index + 1);
    MD_TRY(take_entry(f, entry));
    if (!entry->error) *bytes = entry->record.text;
    *size = entry->record.length;
  }
  return MD_OK;
}

static void warn(void *user, const char *message) {
  const md_run_target *target = ((const finisher *)user)->output->target;
  target->warn(target->user, message);
}

// The writer also claims files that it only uses on the way.
static md_status add_summary(finisher *f, const md_string *claimed) {
  md_run_output *output = f->output;
  md_string files = {output->context}, checksums = files, reads = files, read_checksums = files;
  MD_EACH_FILE(path, md_string_span(claimed)) {
    md_path whole = md_path_join(output->target->folder, path);
    if (md_is_file(whole.text) || md_is_folder(whole.text)) md_string_add_n(&files, path, strlen(path) + 1);
  }
  md_status status = md_run_output_checksums(output, md_string_span(&files), &checksums);
  md_names *names = &output->inputs.files;
  md_names_sort(names); // which result reads a module first depends on the workers
  for (size_t i = 0; i < names->count; i++) {
    int64_t checksum = md_name_map_find(&output->inputs.checksums, names->items[i]);
    md_string_add_n(&reads, names->items[i], strlen(names->items[i]) + 1);
    md_string_add_n(&read_checksums, &checksum, sizeof checksum);
  }
  md_manifest_add_summary(&f->manifest.text, output->tally->written, output->tally->skipped,
                          (md_file_list){md_string_span(&files), md_numbers_in(&checksums)},
                          (md_file_list){md_string_span(&reads), md_numbers_in(&read_checksums)});
  md_string *strings[] = {&files, &checksums, &reads, &read_checksums};
  for (size_t i = 0; i < MD_COUNT(strings); i++) {
    if (status == MD_OK) status = strings[i]->status;
    md_string_release(strings[i]);
  }
  return status;
}

// The manifest says that the run is complete, so all that it names must reach the disk before its own name
// does. One flush of the file system costs far less than one of each file.
static md_status publish(finisher *f) {
  md_context *context = f->output->context;
  const char *folder = f->output->target->folder;
  MD_TRY(md_sink_flush(&f->manifest, true));
  if (!md_os_flush_file_system(folder) || !md_os_flush_file(f->manifest.file.handle))
    return md_fail_system(context, "write in", folder);
  MD_TRY(md_new_file_commit(context, &f->manifest.file));
  return md_os_flush_folder(folder) ? MD_OK : md_fail_system(context, "write in", folder);
}

md_status md_run_output_finish(md_run_output *output, const char *const *journals, int64_t count) {
  md_context *context = output->context;
  finisher f = {output, journals, count, .next = output->numbering.first, .manifest.text = {context}};
  md_run_header_add(&f.manifest.text, output->header);
  md_string claimed = {context};
  md_status status = md_new_file_open(
      context, md_run_file_path(output->target->folder, MD_RUN_MANIFEST, output->header).text,
      &f.manifest.file);
  if (status == MD_OK)
    status = md_run_output_annotate(output, &(md_record_source){next_record, warn, &f}, &claimed);
  if (status == MD_OK) status = add_summary(&f, &claimed);
  if (status == MD_OK) status = publish(&f);
  status = md_sink_close(&f.manifest, status);
  md_manifest_close(&f.journal);
  md_string_release(&claimed);
  return status == MD_OK ? md_run_folder_tidy(&output->folder) : status;
}
