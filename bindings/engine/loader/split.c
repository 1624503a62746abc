#include "bindings/engine/loader/split.h"

#include "bindings/engine/loader/scripts.h"
#include "runtime/core/numbers.h"
#include "runtime/text/text.h"

#include <string.h>

static const md_dataset_split *find_split(const md_dataset_facts *facts, const char *name) {
  for (int i = 0; i < facts->split_count; i++)
    if (strcmp(facts->splits[i].name, name) == 0) return &facts->splits[i];
  return NULL;
}

static const md_dataset_split *default_split(const md_dataset_facts *facts) {
  const md_dataset_split *training = NULL;
  int training_count = 0;
  MD_EACH(const md_dataset_split, split, facts->splits, facts->split_count) {
    if (split->length == facts->length) return split;
    if (split->length == 0 || split->role != MD_SPLIT_TRAINING) continue;
    if (strcmp(split->name, "train") == 0) return split;
    training = split;
    training_count++;
  }
  return training_count == 1 ? training : NULL;
}

static md_status refuse_split(md_context *context, const md_dataset_facts *facts, const char *name) {
  md_string text = {context};
  if (name) md_string_format(&text, "%s has no split \"%s\"; it has", facts->root, name);
  else
    md_string_format(&text, "%s has several splits, and no single one for training. Set split to one of",
                     facts->root);
  bool has_splits = facts->split_count > 1 || *facts->splits[0].name;
  if (!has_splits) md_string_add(&text, " no splits");
  for (int i = 0; has_splits && i < facts->split_count; i++)
    md_string_format(&text, "%s %s", i ? "," : "", *facts->splits[i].name ? facts->splits[i].name : "\"\"");
  if (!name) md_string_add(&text, ", or to \"" MD_ALL_SPLITS "\" to mix them");
  md_status status = text.status;
  if (status == MD_OK) status = md_fail(context, MD_ERROR_ARGUMENT, "%s", md_make_printable(text.data).text);
  md_string_release(&text);
  return status;
}

md_status md_choose_split(md_context *context, const md_dataset *dataset, const char *name,
                          md_dataset_split *out) {
  const md_dataset_facts *facts = md_dataset_describe(dataset);
  const md_dataset_split *split = name ? find_split(facts, name) : default_split(facts);
  if (!split && !(name && strcmp(name, MD_ALL_SPLITS) == 0)) return refuse_split(context, facts, name);
  *out = split ? *split : (md_dataset_split){MD_ALL_SPLITS, .length = facts->length};
  return MD_OK;
}

md_status md_open_split(md_context *context, const char *path, md_dataset_options options, md_dataset **out) {
  const char *name = options.split;
  if (name && strcmp(name, MD_ALL_SPLITS) != 0) return md_open_input(context, path, &options, out);
  md_dataset *whole;
  options.split = NULL;
  MD_TRY(md_open_input(context, path, &options, &whole));
  md_dataset_split split = {0};
  md_status status = md_check_layout(context, whole, false);
  if (status == MD_OK) status = md_choose_split(context, whole, name, &split);
  if (status == MD_OK && split.length == md_dataset_describe(whole)->length) {
    *out = whole;
    return MD_OK;
  }
  // Opened again, so that indices, states and random streams are the same as if the split had been named.
  options.split = status == MD_OK ? split.name : NULL;
  if (status == MD_OK) status = md_open_input(context, path, &options, out);
  md_dataset_release(whole);
  return status;
}
