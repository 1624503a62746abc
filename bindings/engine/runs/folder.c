#include "bindings/engine/runs/folder.h"

#include "runtime/data/listing.h"
#include "runtime/data/writer.h"

#include <inttypes.h>

// Indexed by md_run_file. A shard's part goes between the two.
static const struct {
  const char *stem;
  const char *extension;
} run_files[] = {{"moondog-manifest", ".jsonl"},
                 {".moondog-journal", ""},
                 {".moondog-ledger", ""},
                 {".moondog-discarded", ""}};

md_path md_run_part(const md_run_header *header) {
  return header->shards ? md_path_format("%" PRId64 "-of-%" PRId64, header->shard, header->shards)
                        : (md_path){""};
}

md_path md_run_file_path(const char *folder, md_run_file kind, const md_run_header *header) {
  md_path name = md_path_format("%s%s%s%s", run_files[kind].stem, header->shards ? MD_PART_MARK : "",
                                md_run_part(header).text, run_files[kind].extension);
  return md_path_join(folder, name.text);
}

md_path md_run_trial_path(const char *folder, const md_run_header *header) {
  return md_path_join(folder, md_path_format(".moondog-trial%s", md_run_part(header).text).text);
}

static bool is_run_file(const char *name, md_run_file kind) {
  if (strncmp(name, run_files[kind].stem, strlen(run_files[kind].stem)) != 0) return false;
  name += strlen(run_files[kind].stem);
  if (strncmp(name, MD_PART_MARK, strlen(MD_PART_MARK)) == 0)
    name += strlen(MD_PART_MARK) + strspn(name + strlen(MD_PART_MARK), "0123456789-of");
  return kind == MD_RUN_DISCARDED || strcmp(name, run_files[kind].extension) == 0;
}

md_status md_survey_folder(md_context *context, const char *folder, md_survey *out) {
  *out = (md_survey){.memory = {context, &out->status}};
  md_os_listing entry;
  if (!md_os_listing_open(folder, &entry)) return md_fail_system(context, "list", folder);
  while (md_os_listing_next(&entry)) {
    const char *name = entry.name;
    md_run_file kind = 0;
    while (kind < MD_RUN_FILE_KINDS && !is_run_file(name, kind)) kind++;
    if (kind < MD_RUN_FILE_KINDS)
      md_names_add(&out->memory, &out->paths[kind], md_path_join(folder, name).text);
    else if (!out->other && !md_is_stray(name) && strcmp(name, "lost+found") != 0)
      out->other = md_arena_text(&out->memory, name);
  }
  md_os_listing_close(&entry);
  for (int kind = 0; kind < MD_RUN_FILE_KINDS; kind++) md_names_sort(&out->paths[kind]);
  return out->status;
}

static md_status survey_again(const md_run_folder *folder, md_survey *survey) {
  md_arena_release(&survey->memory);
  return md_survey_folder(folder->context, folder->path, survey);
}

static md_path own(const md_run_folder *folder, md_run_file kind) {
  return md_run_file_path(folder->path, kind, folder->header);
}

// What the manifests and journals in a folder mean for this run.
typedef struct findings {
  bool has_own;   // this very run or shard, or a run that it is a share of, or the shards of it
  bool has_whole; // of this run, and not sharded
  bool has_kin;   // any of this run
  bool has_stranger;
  char difference[512]; // of the stranger
} findings;

static md_status compare(md_context *context, const md_run_header *earlier, const md_run_header *now) {
  MD_TRY(md_run_header_compare(context, earlier, now));
  if (!earlier->shards || !now->shards || earlier->shards == now->shards) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT, "the number of shards was %" PRId64 " and is now %" PRId64,
                 earlier->shards, now->shards);
}

static md_status examine(const md_run_folder *folder, const char *path, findings *found) {
  md_manifest file;
  md_status status = md_manifest_open(folder->context, path, &file);
  if (status == MD_OK) status = compare(folder->context, &file.header, folder->header);
  if (status == MD_OK) {
    found->has_kin = true;
    found->has_whole |= !file.header.shards;
    found->has_own |=
        !file.header.shards || !folder->header->shards || file.header.shard == folder->header->shard;
  } else if (status == MD_ERROR_ARGUMENT) {
    found->has_stranger = true;
    snprintf(found->difference, sizeof found->difference, "%.500s", folder->context->message);
    status = MD_OK;
  } else if (status == MD_ERROR_FORMAT) {
    md_fail(folder->context, status, "%s. Choose another folder, or remove that file and add --overwrite",
            folder->context->message);
  }
  md_manifest_close(&file);
  return status;
}

static md_status clear_discarded(md_run_folder *folder, const md_survey *survey) {
  const md_names *lists = &survey->paths[MD_RUN_DISCARDED];
  unsigned what = MD_CLEAR_ALL | (md_folder_lock_is_alone(&folder->lock) ? MD_CLEAR_LEFTOVERS : 0);
  for (size_t i = 0; i < lists->count; i++) {
    MD_TRY(md_clear_listed(folder->context, folder->path, lists->items[i], what));
    MD_TRY(md_remove_file(folder->context, lists->items[i]));
  }
  return MD_OK;
}

// The lists are renamed before any of their files goes. So however early this is cut short, what remains is
// not taken for complete, and the next run carries on removing it.
static md_status discard(md_run_folder *folder, md_survey *survey, bool only_own) {
  if (!only_own) MD_TRY(md_folder_lock_need_alone(folder->context, &folder->lock));
  MD_TRY(folder->before_removal(folder->user));
  for (md_run_file kind = 0; kind < MD_RUN_DISCARDED; kind++) {
    for (size_t i = 0; i < survey->paths[kind].count; i++) {
      const char *path = survey->paths[kind].items[i];
      if (only_own && strcmp(path, own(folder, kind).text) != 0) continue;
      md_path discarded = md_path_format("%s-%s", own(folder, MD_RUN_DISCARDED).text, md_path_base(path));
      if (kind == MD_RUN_JOURNAL) MD_TRY(md_remove_file(folder->context, path));
      else if (!md_os_rename(path, discarded.text)) return md_fail_system(folder->context, "remove", path);
    }
  }
  MD_TRY(survey_again(folder, survey));
  MD_TRY(clear_discarded(folder, survey));
  return survey_again(folder, survey);
}

static md_status refuse(const md_run_folder *folder, const md_survey *survey, const findings *found) {
  md_context *context = folder->context;
  if (found->has_stranger)
    return md_fail(
        context, MD_ERROR_ARGUMENT,
        "%s holds another run%s: %s. Choose another folder, or add --overwrite to replace that run",
        folder->path, folder->resume ? ", which cannot be resumed" : "", found->difference);
  if (found->has_own)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "%s holds this run already. Add --resume to finish it, or --overwrite to start again",
                   folder->path);
  return md_fail(context, MD_ERROR_ARGUMENT,
                 "%s is not empty: it holds %s. Choose another folder, or add --overwrite to write among its "
                 "files, replacing those of the same names",
                 folder->path, survey->other);
}

// Decides what becomes of all that is in the folder.
static md_status take_over(md_run_folder *folder, md_survey *survey) {
  MD_TRY(survey_again(folder, survey));
  if (survey->paths[MD_RUN_DISCARDED].count > 0) {
    MD_TRY(clear_discarded(folder, survey));
    MD_TRY(survey_again(folder, survey));
  }
  findings found = {0};
  for (md_run_file kind = 0; kind < MD_RUN_DISCARDED; kind++)
    for (size_t i = 0; i < survey->paths[kind].count; i++)
      MD_TRY(examine(folder, survey->paths[kind].items[i], &found));

  bool is_taken = found.has_stranger || (found.has_own && !folder->resume);
  if (!folder->overwrite && (is_taken || (survey->other && !found.has_kin)))
    return refuse(folder, survey, &found);
  bool only_own = folder->header->shards && !found.has_stranger && !found.has_whole;
  if (is_taken) MD_TRY(discard(folder, survey, only_own));
  folder->is_resumed = found.has_own && !is_taken;
  folder->has_other_files = survey->other && (is_taken ? !only_own : !found.has_kin);
  return MD_OK;
}

static md_status open_logs(md_run_folder *folder) {
  folder->manifest = (md_path){""};
  folder->has_claims = md_is_file(own(folder, MD_RUN_LEDGER).text);
  MD_TRY(md_log_open(folder->context, own(folder, MD_RUN_LEDGER).text, folder->header, &folder->ledger));
  return md_log_open(folder->context, own(folder, MD_RUN_JOURNAL).text, folder->header, &folder->journal);
}

md_status md_run_folder_open(md_run_folder *folder) {
  md_context *context = folder->context;
  if (md_is_file(folder->path))
    return md_fail(context, MD_ERROR_ARGUMENT, "%s is a file, and the output is a folder", folder->path);
  MD_TRY(md_make_folders(context, folder->path));
  MD_TRY(md_folder_lock_take(context, folder->path, folder->header->shard, &folder->lock));
  md_os_remove_tree(md_run_trial_path(folder->path, folder->header).text); // of a run that was killed
  md_survey survey = {0};
  md_status status = take_over(folder, &survey);
  md_arena_release(&survey.memory);
  MD_TRY(status);

  md_path whole = md_run_file_path(folder->path, MD_RUN_MANIFEST, &(md_run_header){0});
  folder->manifest = md_is_file(whole.text) ? whole : own(folder, MD_RUN_MANIFEST);
  if (!md_is_file(folder->manifest.text)) MD_TRY(open_logs(folder));
  md_folder_lock_open_gate(&folder->lock);
  return MD_OK;
}

// A manifest names all the files of its run, so it serves as the ledger of a whole one, which has lost that.
md_status md_run_folder_reopen(md_run_folder *folder) {
  const char *manifest = folder->manifest.text;
  md_path ledger = own(folder, MD_RUN_LEDGER);
  if (md_is_file(ledger.text)) MD_TRY(md_remove_file(folder->context, manifest));
  else if (!md_os_rename(manifest, ledger.text)) return md_fail_system(folder->context, "remove", manifest);
  return open_logs(folder);
}

md_status md_run_folder_empty_journal(md_run_folder *folder) {
  md_path path = own(folder, MD_RUN_JOURNAL);
  md_log_close(&folder->journal);
  MD_TRY(md_remove_file(folder->context, path.text));
  return md_log_open(folder->context, path.text, folder->header, &folder->journal);
}

md_status md_run_folder_claim(md_context *context, md_run_folder *folder, const char *path) {
  MD_TRY(md_ledger_claim(context, &folder->ledger, folder->path, path));
  if (folder->ledger.is_open) folder->has_claims = true;
  return MD_OK;
}

static md_status remove_state(const md_run_folder *folder, const md_survey *survey) {
  const md_names *ledgers = &survey->paths[MD_RUN_LEDGER];
  for (size_t i = 0; i < ledgers->count; i++)
    MD_TRY(md_clear_listed(folder->context, folder->path, ledgers->items[i],
                           MD_CLEAR_LEFTOVERS | MD_CLEAR_WAITING));
  for (md_run_file kind = 0; kind < MD_RUN_DISCARDED; kind++)
    for (size_t i = 0; i < survey->paths[kind].count; i++)
      if (strcmp(survey->paths[kind].items[i], own(folder, MD_RUN_MANIFEST).text) != 0)
        MD_TRY(md_remove_file(folder->context, survey->paths[kind].items[i]));
  return MD_OK;
}

md_status md_run_folder_tidy(md_run_folder *folder) {
  if (!md_folder_lock_is_alone(&folder->lock)) return MD_OK; // the merge will
  md_clear_partial_files(folder->path);
  if (folder->header->shards) {
    md_path ledger = own(folder, MD_RUN_LEDGER);
    if (!folder->is_resumed || !md_is_file(ledger.text)) return MD_OK;
    return md_clear_listed(folder->context, folder->path, ledger.text, MD_CLEAR_LEFTOVERS);
  }
  md_survey survey;
  md_status status = md_survey_folder(folder->context, folder->path, &survey);
  if (status == MD_OK) status = remove_state(folder, &survey);
  md_arena_release(&survey.memory);
  return status;
}

void md_run_folder_close(md_run_folder *folder) {
  if (folder->ledger.is_open && !folder->has_claims && !md_is_file(own(folder, MD_RUN_MANIFEST).text)) {
    md_folder_lock_is_alone(&folder->lock); // shuts the gate: another shard may be about to read them
    md_os_remove_file(own(folder, MD_RUN_JOURNAL).text);
    md_os_remove_file(folder->ledger.path.text);
  }
  md_log_close(&folder->journal);
  md_log_close(&folder->ledger);
  md_folder_lock_release(&folder->lock);
}
