// What the name of a folder or file says about its split.
#include "runtime/data/readers.h"

bool md_is_split_name(const char *name) {
  size_t letters = strcspn(name, "0123456789");
  return name[letters + strspn(name + letters, "0123456789")] == '\0' &&
         md_is_one_of(md_path_format("%.*s", (int)letters, name).text,
                      "train training val valid validation test testing trainval");
}

md_path md_path_split_word(const char *path) {
  for (const char *word = md_path_base(path); *word; word += *word != '\0') {
    size_t length = strcspn(word, "_-.");
    md_path split = md_path_format("%.*s", (int)length, word);
    if (md_is_split_name(split.text)) return split;
    word += length;
  }
  return md_path_format("%s", "");
}

md_split_role md_split_role_of(const char *name) {
  md_path folded = md_path_tidy(name, true);
  if (strstr(folded.text, "train")) return MD_SPLIT_TRAINING;
  if (strstr(folded.text, "test")) return MD_SPLIT_TEST;
  if (strstr(folded.text, "val") || md_is_one_of(name, "dev holdout heldout")) return MD_SPLIT_VALIDATION;
  return MD_SPLIT_UNKNOWN;
}
