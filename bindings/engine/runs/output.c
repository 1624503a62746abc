#include "bindings/engine/runs/output.h"

#include "bindings/engine/runs/inputs.h"
#include "runtime/core/file.h"

#include <inttypes.h>

enum { MANIFEST_CHUNK = 1 << 16 };

// All threads share the writer, and each gathers the files of the result that it has in hand.
static _Thread_local md_string *gathered;

static md_status claim(md_context *context, void *folder, const char *path) {
  MD_TRY(md_run_folder_claim(context, folder, path));
  md_string_add_n(gathered, path, strlen(path) + 1);
  return gathered->status;
}

md_status md_run_output_write(md_context *context, md_run_output *output, md_sample_place place,
                              const md_value *result, md_string *files, md_buffer **record) {
  gathered = files;
  md_status status = md_writer_write(context, output->writer, place.index, place.copy, result, record);
  gathered = NULL;
  return status;
}

md_path md_run_fingerprint(const md_dataset *dataset) {
  return md_path_format("%016" PRIx64, md_dataset_describe(dataset)->fingerprint);
}

bool md_is_entry_of(const md_run_header *header, const md_manifest_entry *entry, int64_t number) {
  return entry->sample == number / header->copies + 1 && entry->copy == number % header->copies + 1 &&
         entry->sample <= header->samples && (entry->error || entry->record.length > 0);
}

// A picture without bytes is what a power cut leaves. It comes first, and a label file may well be empty.
const char *md_missing_file(const char *folder, const md_manifest_entry *entry) {
  MD_EACH_FILE(path, entry->files) {
    md_path_facts facts = md_os_facts(md_path_join(folder, path).text);
    if (facts.kind == MD_PATH_MISSING) return path;
    if (facts.size == 0 && entry->sample > 0 && path == entry->files.text) return path;
  }
  return NULL;
}

md_status md_check_source(const md_run_output *output, const md_manifest_entry *entry, bool by_time) {
  md_manifest_entry now = {entry->sample};
  md_note_source(output->dataset, &now);
  if (now.source_bytes == entry->source_bytes && (!by_time || now.source_time == entry->source_time))
    return MD_OK;
  return md_fail(
      output->context, MD_ERROR_ARGUMENT,
      "%s holds a run whose input has changed: %s is not as it was read. Choose another folder, or "
      "start again with --overwrite alone",
      output->target->folder, md_dataset_item_at(output->dataset, entry->sample - 1).path);
}

void md_run_output_count(const md_run_output *output, const md_manifest_entry *entry) {
  ++*(entry->error ? &output->tally->skipped : &output->tally->written);
  if (entry->error) output->target->skip(output->target->user, entry->sample, entry->source, entry->error);
}

static md_status check_complete(const md_run_output *output, md_manifest *manifest) {
  const md_manifest_entry *entry = &manifest->entry;
  for (bool found;;) {
    MD_TRY(md_manifest_next(manifest, &found));
    if (!found) return MD_OK;
    bool is_result = entry->sample >= 1 && entry->sample <= output->header->samples;
    if (is_result) MD_TRY(md_check_source(output, entry, false));
    if (is_result) md_run_output_count(output, entry);
    // A merge that was broken off has removed a shard's annotation files, and does not need them.
    const char *missing =
        is_result || !manifest->header.shards ? md_missing_file(output->target->folder, entry) : NULL;
    if (missing)
      return md_fail(output->context, MD_ERROR_ARGUMENT,
                     "the run in %s was complete, but %s is missing now. Start again with --overwrite alone",
                     output->target->folder, missing);
  }
}

md_status md_run_output_open(md_run_output *output, const char *input, bool resume) {
  md_context *context = output->context;
  const md_run_target *target = output->target;
  const md_run_header *header = output->header;
  md_path part = md_run_part(header);
  md_writer_options options = {
      .folder = target->folder,
      .format = header->format,
      .image_format = header->image_format,
      .quality = (int)header->quality,
      .copies = header->copies,
      .part = header->shards ? part.text : NULL,
      .claim = claim,
      .claim_user = &output->folder,
      .keeps_waiting_files = true,
  };
  MD_TRY(md_writer_open(context, output->dataset, &options, &output->writer));
  MD_TRY(md_check_apart(context, output->dataset, input, target->folder));
  output->folder = (md_run_folder){context, target->folder, header, resume, target->overwrite};
  MD_TRY(md_run_folder_open(&output->folder));
  if (output->folder.has_other_files)
    target->warn(
        target->user,
        md_path_format("%s holds files that moondog did not write. They stay, unless an output has the "
                       "same name",
                       target->folder)
            .text);
  output->tally->was_complete = *output->folder.manifest.text != '\0';
  if (!output->tally->was_complete) return MD_OK;

  md_manifest manifest;
  md_status status = md_manifest_open(context, output->folder.manifest.text, &manifest);
  if (status == MD_OK) status = check_complete(output, &manifest);
  md_manifest_close(&manifest);
  return status == MD_OK ? md_run_folder_tidy(&output->folder) : status;
}

void md_run_output_close(md_run_output *output) {
  output->tally->is_in_use = output->folder.lock.is_in_use;
  output->tally->can_resume = output->folder.has_claims;
  md_run_folder_close(&output->folder);
  md_writer_close(output->writer);
}

// Reads the journals one after the other for the writer, and writes the manifest on the way.
typedef struct finisher {
  md_run_output *output;
  const char *const *journals; // those that are left
  int64_t journal_count;
  md_manifest journal;
  md_path from; // its folder
  bool is_elsewhere;
  int64_t first, next, end; // the numbers of results
  int64_t skipped;
  md_string text;
  md_new_file manifest;
} finisher;

static md_status flush(finisher *f) {
  MD_TRY(f->text.status);
  MD_TRY(md_new_file_write(f->text.context, &f->manifest, f->text.data, f->text.length));
  md_string_cut(&f->text, 0);
  return MD_OK;
}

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
  const char *missing = md_missing_file(f->from.text, entry);
  if (missing)
    return md_fail(f->output->context, MD_ERROR_IO, "%s/%s was written, and is missing now", f->from.text,
                   missing);
  if (f->is_elsewhere) MD_EACH_FILE(path, entry->files) MD_TRY(bring(f, path));
  f->skipped += entry->error != NULL;
  if (f->journal.header.shards != f->output->header->shards) { // a run has counted its own already
    MD_TRY(md_check_source(f->output, entry, false));
    md_run_output_count(f->output, entry);
    target->progress(target->user, f->next + 1, f->end);
  }
  md_manifest_add_entry(&f->text, entry);
  return f->text.length < MANIFEST_CHUNK ? f->text.status : flush(f);
}

static md_status next_record(md_context *context, void *user, const void **bytes, size_t *size) {
  finisher *f = user;
  const md_manifest_entry *entry = &f->journal.entry;
  for (*bytes = NULL; !*bytes && f->next < f->end; f->next++) {
    bool found;
    MD_TRY(read_entry(f, &found));
    if (!found || !md_is_entry_of(f->output->header, entry, f->next))
      return md_fail(context, MD_ERROR_FORMAT, "%s is damaged: it lacks sample %" PRId64, f->journal.name,
                     f->next / f->output->header->copies + 1);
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
  md_string kept = {f->output->context};
  MD_EACH_FILE(path, ((md_span){md_string_text(claimed), claimed->length})) {
    md_path whole = md_path_join(f->output->target->folder, path);
    if (md_is_file(whole.text) || md_is_folder(whole.text)) md_string_add_n(&kept, path, strlen(path) + 1);
  }
  md_manifest_add_summary(&f->text, f->end - f->first - f->skipped, f->skipped,
                          (md_span){md_string_text(&kept), kept.length});
  md_status status = kept.status;
  md_string_release(&kept);
  return status;
}

md_status md_run_output_finish(md_run_output *output, const char *const *journals, int64_t count) {
  md_context *context = output->context;
  finisher f = {output, journals, count, .text = {context}};
  md_run_header_share(output->header, &f.first, &f.end);
  f.next = f.first *= output->header->copies;
  f.end *= output->header->copies;
  md_run_header_add(&f.text, output->header);
  md_string claimed = {context};
  md_status status = md_new_file_open(
      context, md_run_file_path(output->target->folder, MD_RUN_MANIFEST, output->header).text, &f.manifest);
  gathered = &claimed;
  if (status == MD_OK)
    status = md_writer_finish(context, output->writer, &(md_record_source){next_record, warn, &f});
  gathered = NULL;
  if (status == MD_OK) status = add_summary(&f, &claimed);
  if (status == MD_OK) status = flush(&f);
  if (status == MD_OK) status = md_new_file_commit(context, &f.manifest);
  md_new_file_abandon(&f.manifest);
  md_manifest_close(&f.journal);
  md_string_release(&f.text);
  md_string_release(&claimed);
  return status == MD_OK ? md_run_folder_tidy(&output->folder) : status;
}
