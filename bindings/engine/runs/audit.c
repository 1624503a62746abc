#include "bindings/engine/runs/audit.h"

#include <inttypes.h>

uint64_t md_entry_digest(const md_manifest_entry *entry) {
  uint64_t hash = 0;
  MD_EACH_FILE(path, entry->files.paths) hash = md_hash_text(hash, path);
  for (size_t i = 0; i < entry->files.checksums.count; i++)
    hash = md_random_at(hash, (uint64_t)entry->files.checksums.items[i]);
  return hash;
}

static md_status refuse_change(const md_audit *audit, const char *what, const char *relation,
                               const char *path) {
  return md_fail(audit->output->context, MD_ERROR_ARGUMENT,
                 "%s holds a run whose %s has changed: %s%s is not as it was read. Choose another folder, or "
                 "start again with --overwrite alone",
                 md_path_parent(audit->list).text, what, relation, path);
}

static md_status check_sources(const md_audit *audit, const md_manifest_entry *entry) {
  md_run_output *output = audit->output;
  md_manifest_entry now = {entry->sample, .drew = entry->drew};
  md_note_sources(output->context, &output->inputs, &now);
  MD_TRY(md_poll(output->context));
  const char *path = md_dataset_item_at(output->dataset, entry->sample - 1).path;
  if (now.source_bytes != entry->source_bytes ||
      (entry->source_checksum != MD_NO_CHECKSUM && now.source_checksum != entry->source_checksum))
    return refuse_change(audit, "input", "", path);
  if (now.drew_checksum == entry->drew_checksum) return MD_OK;
  return refuse_change(audit, "input", "a sample that was mixed into ", path);
}

static md_status check_reads(const md_audit *audit, md_file_list reads) {
  md_run_output *output = audit->output;
  const int64_t *checksum = reads.checksums.items;
  MD_EACH_FILE(path, reads.paths) {
    int64_t was = *checksum++, now = md_name_map_find(&output->inputs.checksums, path);
    if (now < 0) {
      now = audit->is_merge ? was : md_file_checksum(output->context, path);
      md_inputs_add_file(&output->inputs, path, now);
    }
    MD_TRY(md_poll(output->context));
    if (now == was) continue;
    if (!audit->is_merge) return refuse_change(audit, "recipe", "", path);
    return md_fail(output->context, MD_ERROR_ARGUMENT,
                   "the shards are of different runs: %s, which the recipe reads, changed between them",
                   path);
  }
  return output->inputs.status;
}

// Without checksums, as in version 1, only a missing file or an empty picture shows. The picture comes first,
// and a label file may well be empty.
static bool is_intact(md_audit *audit, const md_manifest_entry *entry) {
  md_path folder = md_path_parent(audit->list);
  const int64_t *checksum = entry->files.checksums.items;
  MD_EACH_FILE(path, entry->files.paths) {
    md_path whole = md_path_join(folder.text, path);
    md_path_facts facts = md_os_facts(whole.text);
    bool is_picture = entry->sample > 0 && path == entry->files.paths.text;
    if (facts.kind != MD_PATH_MISSING &&
        (entry->files.checksums.count > 0
             ? md_file_checksum(audit->output->context, whole.text) == *checksum++
             : facts.size > 0 || !is_picture))
      continue;
    if (!*audit->example.text) audit->example = whole;
    return false;
  }
  return true;
}

static md_status add_damage(md_audit *audit, const md_manifest_entry *entry) {
  md_context *context = audit->output->context;
  size_t count = audit->damaged_count;
  int64_t *damaged = md_grow(context, audit->damaged, count + 1, sizeof *damaged);
  if (damaged) audit->damaged = damaged;
  md_damage *damage = damaged ? md_grow(context, audit->damage, count + 1, sizeof *damage) : NULL;
  if (!damage) return MD_ERROR_MEMORY;
  audit->damage = damage;
  damaged[count] = audit->next;
  damage[count] = (md_damage){audit->position, md_entry_digest(entry)};
  audit->damaged_count++;
  return MD_OK;
}

static md_status check_result(md_audit *audit, const md_manifest_entry *entry) {
  md_run_output *output = audit->output;
  if (audit->next < output->numbering.first || audit->next >= output->numbering.end) return MD_OK;
  MD_TRY(check_sources(audit, entry));
  MD_TRY(check_reads(audit, entry->reads));
  if (!is_intact(audit, entry)) MD_TRY(add_damage(audit, entry));
  md_run_output_count(output, entry);
  return MD_OK;
}

// A shard that finds the whole merged already answers only for its own results.
static md_status check_summary(md_audit *audit, const md_manifest *list) {
  if (list->header.shards == audit->output->header->shards)
    audit->has_damaged_annotations = !is_intact(audit, &list->entry);
  return check_reads(audit, list->entry.reads);
}

static md_status check_entries(md_audit *audit, md_manifest *list) {
  md_run_output *output = audit->output;
  md_numbering own = md_numbering_of(&list->header, output->dataset, output->numbering.treatments);
  for (audit->next = own.first;; audit->next++) {
    audit->position = list->end;
    bool found;
    md_status status = md_manifest_next(list, &found);
    if (status != MD_ERROR_FORMAT || audit->is_complete) MD_TRY(status);
    if (found && md_is_entry_of(&own, &list->entry, audit->next)) MD_TRY(check_result(audit, &list->entry));
    else if (!audit->is_complete) return MD_OK;
    else if (audit->next == own.end) return found ? check_summary(audit, list) : MD_OK;
    else
      return md_fail(output->context, MD_ERROR_FORMAT, "%s is damaged: it lacks sample %" PRId64, audit->list,
                     md_numbering_place(&own, audit->next).index + 1);
  }
}

md_status md_audit_list(md_audit *audit) {
  md_manifest list;
  md_status status = md_manifest_open(audit->output->context, audit->list, &list);
  if (status == MD_OK) status = check_entries(audit, &list);
  md_manifest_close(&list);
  return status == MD_OK ? md_poll(audit->output->context) : status;
}

void md_audit_release(md_audit *audit) {
  md_free(audit->damaged);
  md_free(audit->damage);
  *audit = (md_audit){0};
}
