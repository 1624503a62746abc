#include "bindings/engine/runs/audit.h"
#include "bindings/engine/runs/describe.h"
#include "bindings/engine/runs/finish.h"
#include "bindings/engine/runs/maker.h"
#include "bindings/engine/runs/rehearsal.h"

typedef struct runner {
  const md_run_options *options;
  md_failure *failure; // set only if a worker failed
  md_run_header header;
  md_run_output output;
  md_maker maker;
  md_audit audit;
} runner;

static md_status stop_if_failed(const runner *r, const md_made *made) {
  if (made->failure.status == MD_OK || (r->options->job.skip && md_failure_is_skippable(&made->failure)))
    return MD_OK;
  *r->failure = made->failure;
  return made->failure.status;
}

// ---- New results

// Keeps those of `paths` that no earlier result has read, with their checksums.
static md_status note_reads(md_inputs *inputs, md_span paths, md_string *kept, md_string *checksums) {
  MD_EACH_FILE(path, paths) {
    if (md_name_map_find(&inputs->checksums, path) >= 0) continue;
    int64_t checksum = md_file_checksum(kept->context, path);
    md_inputs_add_file(inputs, path, checksum);
    md_string_add_n(kept, path, strlen(path) + 1);
    md_string_add_n(checksums, &checksum, sizeof checksum);
  }
  MD_TRY(inputs->status);
  MD_TRY(kept->status);
  MD_TRY(checksums->status);
  return paths.length > 0 ? md_poll(kept->context) : MD_OK;
}

static md_status add_to_journal(md_order *order, int64_t number, md_made *made) {
  runner *r = order->user;
  MD_TRY(stop_if_failed(r, made));
  md_run_output *output = &r->output;
  md_manifest_entry *entry = &made->entry;
  md_string line = {output->context}, error = line, reads = line, checksums = line;
  if (made->failure.status != MD_OK) {
    md_add_without_root(&error, output->dataset, made->failure.message);
    entry->error = md_string_text(&error);
  }
  md_status status = error.status;
  if (status == MD_OK) status = note_reads(&output->inputs, entry->reads.paths, &reads, &checksums);
  entry->reads = (md_file_list){md_string_span(&reads), md_numbers_in(&checksums)};
  md_journal_add_entry(&line, entry);
  if (status == MD_OK) status = md_log_add(output->context, &output->folder.journal, &line);
  if (status == MD_OK) md_run_output_count(output, entry);
  md_string_release(&line);
  md_string_release(&error);
  md_string_release(&reads);
  md_string_release(&checksums);
  const md_numbering *numbering = order->numbering;
  output->target->progress(output->target->user, number + 1 - numbering->first,
                           numbering->end - numbering->first);
  return status;
}

// ---- What an earlier attempt left

static md_status audit(runner *r, const char *list, bool is_complete) {
  md_audit_release(&r->audit);
  md_run_output_reset_count(&r->output);
  r->audit = (md_audit){&r->output, list, .is_complete = is_complete};
  MD_TRY(md_audit_list(&r->audit));
  r->output.tally->resumed = r->output.tally->written + r->output.tally->skipped;
  return MD_OK;
}

static md_status compare_remade(md_order *order, int64_t position, md_made *made) {
  runner *r = order->user;
  MD_TRY(stop_if_failed(r, made));
  order->is_enough = md_entry_digest(&made->entry) != r->audit.damage[position].digest;
  r->output.tally->remade += !order->is_enough;
  return MD_OK;
}

// Makes the damaged results again. Their entries stand as long as the files come out as they were, which they
// do unless the recipe keeps state. `*differing` is the first that does not, or NULL.
static md_status remake(runner *r, const md_damage **differing) {
  md_order order = {&r->output.numbering, &r->output, r->audit.damaged, 0, (int64_t)r->audit.damaged_count,
                    compare_remade,       r};
  MD_TRY(md_maker_fill(&r->maker, &order));
  *differing = order.is_enough ? &r->audit.damage[r->output.tally->remade] : NULL;
  return MD_OK;
}

// Version 1 has no checksums, so nothing in its journal can be trusted.
static md_status drop_unchecked_journal(md_run_folder *folder) {
  md_manifest journal;
  md_status status = md_manifest_open(folder->context, folder->journal.path.text, &journal);
  bool has_checksums = journal.header.recipe_files != NULL;
  md_manifest_close(&journal);
  return status != MD_OK || has_checksums ? status : md_run_folder_empty_journal(folder);
}

// Leaves the journal with the results that stand, and `audit.next` at the first that is still to be made.
static md_status salvage_journal(runner *r) {
  md_run_folder *folder = &r->output.folder;
  MD_TRY(drop_unchecked_journal(folder));
  for (const md_damage *differing;;) {
    MD_TRY(audit(r, folder->journal.path.text, false));
    MD_TRY(remake(r, &differing));
    MD_TRY(
        md_log_cut(folder->context, &folder->journal, differing ? differing->position : r->audit.position));
    if (!differing) return MD_OK;
  }
}

// A shard's journal has what its manifest does not: the members of tar shards, which wait for the merge.
static md_status audit_complete(runner *r, bool is_own_shard) {
  md_run_folder *folder = &r->output.folder;
  MD_TRY(audit(r, folder->manifest.text, true));
  if (!is_own_shard || *r->audit.example.text) return MD_OK;
  md_path journal = md_run_file_path(folder->path, MD_RUN_JOURNAL, &r->header);
  if (md_is_file(journal.text)) return audit(r, journal.text, true);
  r->audit.example = journal;
  return MD_OK;
}

// Mends a complete run in place if it can. Otherwise the run becomes an unfinished one again.
static md_status check_complete(runner *r) {
  md_run_folder *folder = &r->output.folder;
  bool is_own =
      strcmp(folder->manifest.text, md_run_file_path(folder->path, MD_RUN_MANIFEST, &r->header).text) == 0;
  bool is_own_shard = is_own && r->header.shards;
  md_status status = audit_complete(r, is_own_shard);
  if (status == MD_ERROR_FORMAT && is_own) return md_run_folder_reopen(folder); // the list itself is damaged
  MD_TRY(status);
  // The annotation files are made from the journal, which a whole run no longer has.
  if (r->audit.has_damaged_annotations || (is_own_shard && *r->audit.example.text))
    return md_run_folder_reopen(folder);
  const md_damage *differing;
  MD_TRY(remake(r, &differing));
  if (differing && is_own) return md_run_folder_reopen(folder);
  if (differing)
    return md_fail(
        folder->context, MD_ERROR_ARGUMENT,
        "%s is missing, or not as it was written. The shards are merged, so resume without --shard",
        r->audit.example.text);
  if (r->output.tally->remade > 0 && !md_os_flush_file_system(folder->path))
    return md_fail_system(folder->context, "write in", folder->path);
  r->output.tally->was_complete = true;
  r->output.tally->resumed = 0;
  return md_run_folder_tidy(folder);
}

// ---- The whole

static md_status try_writing(void *user) {
  runner *r = user;
  return md_try_writing(&r->output, r->options, r->failure);
}

static md_status choose_format(runner *r, const md_treatment *treatments) {
  bool is_alone;
  MD_TRY(md_choose_pictures_alone(r->output.context, r->options, treatments, &is_alone, r->failure));
  if (!is_alone) return MD_OK;
  r->header.format = "images";
  const md_run_target *target = &r->options->target;
  target->warn(target->user,
               "the recipe gives only a picture, so the labels beside the input are not written");
  return MD_OK;
}

// The recipe is loaded before the folder is touched, since what it loads is part of what the run is.
static md_status prepare(runner *r, md_arena *memory) {
  const md_treatment *treatments;
  MD_TRY(md_check_layout(memory->context, r->options->job.dataset, true));
  MD_TRY(md_job_check(memory->context, &r->options->job));
  MD_TRY(md_describe_run(memory, r->options, &r->header));
  MD_TRY(md_maker_open(memory->context, r->options, false, &r->maker, r->failure));
  MD_TRY(md_choose_treatments(memory, r->options, &treatments, r->failure));
  MD_TRY(choose_format(r, treatments));
  MD_TRY(md_run_output_prepare(&r->output, treatments));
  r->header.splits = md_treatments_text(memory, &r->output.numbering);
  r->header.recipe_files = md_describe_loading(memory, &r->output.inputs, &r->maker.loading.entry);
  MD_TRY(*memory->status);
  return md_poll(memory->context);
}

static md_status write_all(runner *r) {
  md_run_output *output = &r->output;
  MD_TRY(md_run_output_open(output, r->options->input, r->options->resume, try_writing, r));
  if (*output->folder.manifest.text) MD_TRY(check_complete(r));
  if (output->tally->was_complete) return MD_OK;
  MD_TRY(salvage_journal(r));
  md_order rest = {&output->numbering, output, NULL, r->audit.next, output->numbering.end, add_to_journal, r};
  output->target->progress(output->target->user, rest.first - output->numbering.first,
                           rest.end - output->numbering.first);
  MD_TRY(md_maker_fill(&r->maker, &rest));
  const char *journal = output->folder.journal.path.text;
  return md_run_output_finish(output, &journal, 1);
}

md_status md_run(md_context *context, const md_run_options *options, md_run_tally *tally,
                 md_failure *failure) {
  *tally = (md_run_tally){0};
  failure->status = MD_OK;
  runner r = {options, failure,
              .output = {context, &options->target, &r.header, options->job.dataset, tally}};
  md_status memory_status = MD_OK;
  md_arena memory = {context, &memory_status};
  md_status status = prepare(&r, &memory);
  if (status == MD_OK) status = write_all(&r);
  if (status == MD_OK) md_run_output_report(&r.output);
  if (failure->status == MD_OK) md_failure_from(failure, status, context);

  md_maker_close(&r.maker);
  md_audit_release(&r.audit);
  md_run_output_close(&r.output);
  md_arena_release(&memory);
  return status;
}
