#include "bindings/engine/runs/numbering.h"

#include "runtime/core/names.h"
#include "runtime/core/numbers.h"
#include "runtime/text/json.h"
#include "runtime/text/json_writer.h"

// Indexed by md_treatment.
static const char *const treatment_names[] = {"augmented", "transformed", "copied", NULL};

static int64_t copies_in(const md_numbering *numbering, int split) {
  return numbering->treatments[split] == MD_AUGMENTED ? numbering->copies : 1;
}

int64_t md_first_result_of(const md_numbering *numbering, int64_t index) {
  int64_t number = 0;
  for (int i = 0; i < numbering->facts->split_count; i++) {
    const md_dataset_split *split = &numbering->facts->splits[i];
    number += MD_CLAMP(index - split->first, 0, split->length) * copies_in(numbering, i);
  }
  return number;
}

md_numbering md_numbering_of(const md_run_header *header, const md_dataset *dataset,
                             const md_treatment *treatments) {
  md_numbering numbering = {md_dataset_describe(dataset), treatments, header->copies};
  int64_t first, end;
  md_run_header_share(header, &first, &end);
  numbering.first = md_first_result_of(&numbering, first);
  numbering.end = md_first_result_of(&numbering, end);
  return numbering;
}

md_result_place md_numbering_place(const md_numbering *numbering, int64_t number) {
  for (int i = 0;; i++) {
    const md_dataset_split *split = &numbering->facts->splits[i];
    int64_t copies = copies_in(numbering, i);
    if (number < split->length * copies)
      return (md_result_place){split->first + number / copies, number % copies, i};
    number -= split->length * copies;
  }
}

bool md_is_entry_of(const md_numbering *numbering, const md_manifest_entry *entry, int64_t number) {
  if (number >= numbering->end) return false;
  md_result_place place = md_numbering_place(numbering, number);
  return entry->sample == place.index + 1 && entry->copy == place.copy + 1;
}

const char *md_treatments_text(md_arena *memory, const md_numbering *numbering) {
  bool are_alike = true;
  for (int i = 0; i < numbering->facts->split_count; i++)
    are_alike &= numbering->treatments[i] != MD_COPIED && copies_in(numbering, i) == numbering->copies;
  if (are_alike) return NULL;
  md_string text = {memory->context};
  md_json_writer json;
  md_json_begin_object(&json, &text);
  for (int i = 0; i < numbering->facts->split_count; i++)
    md_json_put_string(&json, numbering->facts->splits[i].name, treatment_names[numbering->treatments[i]]);
  md_json_end_object(&json, "");
  return md_keep_string(memory, &text);
}

typedef struct parser {
  md_treatment *treatments;
  int count, split_count;
} parser;

// By position, since JSON cannot hold every name.
static md_status take_treatment(void *user, int list, const char *name, const md_json *value) {
  (void)list, (void)name;
  parser *p = user;
  int treatment = value->kind == MD_JSON_STRING ? md_name_index(treatment_names, value->text) : -1;
  if (treatment < 0 || p->count == p->split_count) return MD_ERROR_FORMAT;
  p->treatments[p->count++] = (md_treatment)treatment;
  return MD_OK;
}

md_status md_treatments_parse(md_arena *memory, const md_run_header *header, const md_dataset *dataset,
                              const md_treatment **out) {
  parser p = {.split_count = md_dataset_describe(dataset)->split_count};
  *out = p.treatments = md_arena_alloc(memory, (size_t)p.split_count * sizeof *p.treatments);
  MD_TRY(*memory->status);
  for (int i = 0; i < p.split_count; i++) p.treatments[i] = MD_AUGMENTED;
  if (!header->splits) return MD_OK;
  md_json_handler handler = {(const char *const[]){NULL}, take_treatment, &p};
  md_status status =
      md_json_parse(memory->context, "splits", (md_span){header->splits, strlen(header->splits)}, &handler);
  if (status == MD_ERROR_MEMORY || (status == MD_OK && p.count == p.split_count)) return status;
  return md_fail(memory->context, MD_ERROR_FORMAT, "the run's record of its splits is damaged");
}
