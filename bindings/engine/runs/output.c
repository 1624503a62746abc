#include "bindings/engine/runs/output.h"

#include "bindings/engine/runs/guard.h"

#include <inttypes.h>

// All threads share the writer, and each gathers the files of the result that it has in hand.
static _Thread_local md_string *gathered;

static md_status claim(md_context *context, void *folder, const char *path) {
  MD_TRY(md_run_folder_claim(context, folder, path));
  md_string_add_n(gathered, path, strlen(path) + 1);
  return gathered->status;
}

md_status md_run_output_write(md_context *context, md_run_output *output, md_result_place place,
                              const md_value *result, md_string *files, md_buffer **record) {
  gathered = files;
  md_status status = md_writer_write(context, output->writer, place.index, place.copy, result, record);
  gathered = NULL;
  return status;
}

md_status md_run_output_annotate(md_run_output *output, const md_record_source *records, md_string *files) {
  gathered = files;
  md_status status = md_writer_finish(output->context, output->writer, records);
  gathered = NULL;
  return status;
}

md_path md_run_fingerprint(const md_dataset *dataset) {
  return md_path_format("%016" PRIx64, md_dataset_describe(dataset)->fingerprint);
}

md_status md_run_output_checksums(const md_run_output *output, md_span paths, md_string *checksums) {
  MD_EACH_FILE(path, paths) {
    int64_t checksum = md_file_checksum(checksums->context, md_path_join(output->target->folder, path).text);
    md_string_add_n(checksums, &checksum, sizeof checksum);
  }
  MD_TRY(checksums->status);
  return md_poll(checksums->context);
}

void md_run_output_count(md_run_output *output, const md_manifest_entry *entry) {
  md_run_tally *tally = output->tally;
  ptrdiff_t split =
      md_dataset_item_at(output->dataset, entry->sample - 1).split - output->numbering.facts->splits;
  ++*(entry->error ? &tally->skipped : &tally->written);
  if (output->numbering.treatments[split] != MD_COPIED)
    ++*(entry->error ? &tally->recipe_skipped : &tally->recipe_written);
  if (entry->error) output->target->skip(output->target->user, entry->sample, entry->source, entry->error);
  else output->written[split]++;
}

void md_run_output_reset_count(md_run_output *output) {
  *output->tally = (md_run_tally){0};
  memset(output->written, 0, (size_t)output->numbering.facts->split_count * sizeof *output->written);
  md_inputs_forget_files(&output->inputs);
}

void md_run_output_report(const md_run_output *output) {
  const md_dataset_facts *facts = output->numbering.facts;
  for (int i = 0; output->target->split && facts->split_count > 1 && i < facts->split_count; i++)
    output->target->split(output->target->user, facts->splits[i].name, output->numbering.treatments[i],
                          output->written[i]);
}

md_status md_run_output_prepare(md_run_output *output, const md_treatment *treatments) {
  md_context *context = output->context;
  const md_run_target *target = output->target;
  const md_run_header *header = output->header;
  output->numbering = md_numbering_of(header, output->dataset, treatments);
  output->folder = (md_run_folder){context, target->folder, header};
  MD_TRY(md_inputs_open(context, output->dataset, &output->inputs));
  output->written =
      md_alloc_zeroed(context, (size_t)output->numbering.facts->split_count * sizeof *output->written);
  if (!output->written) return MD_ERROR_MEMORY;
  md_path part = md_run_part(header);
  md_writer_options options = {
      .folder = target->folder,
      .format = header->format,
      .image_format = header->image_format,
      .quality = (int)header->quality,
      .copies = header->copies,
      .treatments = treatments,
      .part = header->shards ? part.text : NULL,
      .claim = claim,
      .claim_user = &output->folder,
      .keeps_waiting_files = true,
  };
  return md_writer_open(context, output->dataset, &options, &output->writer);
}

md_status md_run_output_open(md_run_output *output, const char *input, bool resume,
                             md_status (*before_removal)(void *user), void *user) {
  md_context *context = output->context;
  const md_run_target *target = output->target;
  MD_TRY(md_check_apart(context, output->dataset, input, target->folder));
  output->folder = (md_run_folder){
      context, target->folder, output->header, resume, target->overwrite, before_removal, user};
  MD_TRY(md_run_folder_open(&output->folder));
  if (output->folder.has_other_files)
    target->warn(
        target->user,
        md_path_format("%s holds files that moondog did not write. They stay, unless an output has the "
                       "same name",
                       target->folder)
            .text);
  return MD_OK;
}

void md_run_output_close(md_run_output *output) {
  output->tally->is_in_use = output->folder.lock.is_in_use;
  output->tally->can_resume = output->folder.has_claims;
  md_run_folder_close(&output->folder);
  md_writer_close(output->writer);
  md_inputs_close(&output->inputs);
  md_free(output->written);
}
