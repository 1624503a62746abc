// The shards of a run are stretches of its samples, so their journals, one after the other, are the whole's.
#include "bindings/engine/loader/scripts.h"
#include "bindings/engine/runs/audit.h"
#include "bindings/engine/runs/finish.h"
#include "bindings/engine/runs/guard.h"

#include <inttypes.h>

typedef struct merger {
  md_context *context;
  const md_merge_options *options;
  md_status status; // of `memory`
  md_arena memory;
  md_manifest first;     // the file that tells which run this is
  const char **journals; // by shard; NULL for one that is not finished
  md_run_output *output;
  bool has_version_1;
  bool is_audited;
  bool in_place; // the target is one of the folders
} merger;

static md_status note_shard(merger *m, const char *folder, const char *path, const md_run_header *header) {
  const md_run_header *first = &m->first.header;
  md_status status = md_run_header_compare(m->context, first, header);
  if (status == MD_OK && header->shards != first->shards)
    status = md_fail(m->context, MD_ERROR_ARGUMENT, "they are split into %" PRId64 " and %" PRId64 " shards",
                     first->shards, header->shards);
  m->has_version_1 |= !header->recipe_files;
  if (status != MD_OK)
    return md_fail(m->context, status, "%s and %s are of different runs: %s", m->first.name, path,
                   m->context->message);
  md_path journal = md_run_file_path(folder, MD_RUN_JOURNAL, header);
  if (!md_is_file(journal.text))
    return md_fail(m->context, MD_ERROR_IO, "%s is missing. Copy a shard's folder with its hidden files",
                   journal.text);
  if (md_is_file(md_run_file_path(folder, MD_RUN_MANIFEST, header).text))
    m->journals[header->shard - 1] = md_arena_text(&m->memory, journal.text);
  return m->status;
}

static md_status read_shard(merger *m, const char *folder, const char *path) {
  md_manifest file;
  md_status status = md_manifest_open(m->context, path, &file);
  if (status == MD_OK && file.header.shards && !m->journals) {
    m->journals = md_alloc_zeroed(m->context, (size_t)file.header.shards * sizeof *m->journals);
    status = m->journals ? md_manifest_open(m->context, path, &m->first) : MD_ERROR_MEMORY;
  }
  if (status == MD_OK && file.header.shards) status = note_shard(m, folder, path, &file.header);
  md_manifest_close(&file);
  return status;
}

static md_status read_folder(merger *m, const char *folder) {
  md_survey survey;
  md_status status = md_survey_folder(m->context, folder, &survey);
  for (md_run_file kind = MD_RUN_MANIFEST; kind <= MD_RUN_JOURNAL; kind++)
    for (size_t i = 0; status == MD_OK && i < survey.paths[kind].count; i++)
      status = read_shard(m, folder, survey.paths[kind].items[i]);
  md_arena_release(&survey.memory);
  return status;
}

static md_status check_shards(const merger *m) {
  if (!m->journals)
    return md_fail(m->context, MD_ERROR_ARGUMENT, "%s holds no shard. `moondog run --shard I/N` writes them",
                   m->options->folders[0]);
  int64_t shards = m->first.header.shards, missing = 0, lowest = 0;
  for (int64_t shard = shards; shard > 0; shard--) {
    missing += !m->journals[shard - 1];
    if (!m->journals[shard - 1]) lowest = shard;
  }
  if (missing == 0) return MD_OK;
  return md_fail(m->context, MD_ERROR_ARGUMENT,
                 "%" PRId64 " of the %" PRId64 " shards %s missing or unfinished. Name every folder, or run "
                 "--shard %" PRId64 "/%" PRId64 " with --resume",
                 missing, shards, missing == 1 ? "is" : "are", lowest, shards);
}

// The annotation files need the input's classes and unknown fields.
static md_status open_input(merger *m, md_run_header *header, md_dataset **dataset) {
  const md_merge_options *options = m->options;
  if (options->input) header->input = md_arena_text(&m->memory, md_absolute_path(options->input).text);
  if (options->images) header->images = md_arena_text(&m->memory, md_absolute_path(options->images).text);
  if (options->masks) header->masks = md_arena_text(&m->memory, md_absolute_path(options->masks).text);
  MD_TRY(m->status);
  md_dataset_options choice = {header->split, header->images, header->masks,
                               header->kind,  header->mode,   header->range};
  md_status status = md_open_input(m->context, header->input, &choice, dataset);
  if (status != MD_OK)
    return md_fail(m->context, status,
                   "%s\nA merge needs the run's input. If that has moved, name it by --input",
                   m->context->message);
  md_run_header now = *header;
  md_path fingerprint = md_run_fingerprint(*dataset);
  now.fingerprint = fingerprint.text;
  now.samples = md_dataset_describe(*dataset)->length;
  status = md_run_header_compare(m->context, header, &now);
  if (status == MD_OK) return MD_OK;
  return md_fail(m->context, status, "%s is not what the shards read: %s", header->input,
                 m->context->message);
}

// A merge in place that got as far as its manifest has removed its folder's journals, and may be repeated all
// the same.
static md_status identify(merger *m) {
  const md_merge_options *options = m->options;
  md_path whole = md_run_file_path(options->target.folder, MD_RUN_MANIFEST, &(md_run_header){0});
  bool is_repeated = m->in_place && md_is_file(whole.text);
  for (int i = 0; i < options->folder_count; i++)
    if (!is_repeated || !md_is_same_file(options->folders[i], options->target.folder))
      MD_TRY(read_folder(m, options->folders[i]));
  if (!is_repeated) return check_shards(m);
  return m->journals ? MD_OK : md_manifest_open(m->context, whole.text, &m->first);
}

static md_status audit(merger *m, const char *list, const char *remedy) {
  md_audit audit = {m->output, list, .is_merge = true, .is_complete = true};
  md_status status = md_audit_list(&audit);
  if (status == MD_OK && *audit.example.text)
    status = md_fail(m->context, MD_ERROR_FORMAT,
                     "%s is missing, or not as it was written. `moondog run` with %s--resume makes it again",
                     audit.example.text, remedy);
  md_audit_release(&audit);
  return status;
}

static md_status audit_shards(void *user) {
  merger *m = user;
  MD_TRY(check_shards(m));
  for (int64_t i = 0, shards = m->first.header.shards; i < shards && !m->is_audited; i++)
    MD_TRY(audit(m, m->journals[i], md_path_format("--shard %" PRId64 "/%" PRId64 " ", i + 1, shards).text));
  m->is_audited = true;
  return MD_OK;
}

static md_status merge(merger *m, md_run_header *header, md_run_output *output) {
  MD_TRY(md_check_shards_apart(m->context, m->options->folders, m->options->folder_count,
                               output->target->folder));
  MD_TRY(identify(m));
  *header = m->first.header;
  header->shard = header->shards = 0;
  MD_TRY(open_input(m, header, &output->dataset));
  if (m->has_version_1 && md_dataset_describe(output->dataset)->split_count > 1)
    output->target->warn(output->target->user,
                         "moondog 0.1.0 wrote these shards. It augmented every split, and its mosaics and "
                         "mixes took pictures from all of them: make them again before you trust a score");
  const md_treatment *treatments;
  MD_TRY(md_treatments_parse(&m->memory, header, output->dataset, &treatments));
  MD_TRY(md_run_output_prepare(output, treatments));
  MD_TRY(md_run_output_open(output, header->input, !output->target->overwrite, audit_shards, m));
  output->tally->was_complete = *output->folder.manifest.text != '\0';
  if (output->tally->was_complete) {
    MD_TRY(audit(m, output->folder.manifest.text, ""));
    MD_TRY(md_run_folder_tidy(&output->folder));
  } else {
    MD_TRY(audit_shards(m));
    MD_TRY(md_run_output_finish(output, m->journals, m->first.header.shards));
  }
  if (header->splits) md_run_output_report(output);
  return MD_OK;
}

md_status md_merge(md_context *context, const md_merge_options *options, md_run_tally *tally) {
  *tally = (md_run_tally){0};
  merger m = {context, options, .memory = {context, &m.status}};
  md_run_target target = options->target;
  for (int i = 0; i < options->folder_count; i++)
    m.in_place |= md_is_same_file(options->folders[i], target.folder);
  target.overwrite &= !m.in_place; // it would remove the very shards
  md_run_header header;
  md_run_output output = {context, &target, &header, .tally = tally};
  m.output = &output;
  md_status status = merge(&m, &header, &output);
  md_run_output_close(&output);
  md_dataset_release(output.dataset);
  md_manifest_close(&m.first);
  md_free((void *)m.journals);
  md_arena_release(&m.memory);
  return status;
}
