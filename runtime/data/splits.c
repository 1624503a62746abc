// What the name of a folder or file says about its split. Names are taken word by word, so that "valley" and
// "contest" say nothing.
#include "runtime/data/splits.h"

#include "runtime/core/numbers.h"
#include "runtime/data/words.h"

#include <string.h>

enum { TRAINING = 1 << MD_SPLIT_TRAINING, VALIDATION = 1 << MD_SPLIT_VALIDATION, TEST = 1 << MD_SPLIT_TEST };

static const struct {
  const char *words;
  unsigned roles;
  bool is_doubtful; // it can be something else too
} split_words[] = {
    {"train training", TRAINING},
    {"trainaug", TRAINING, true},
    {"trainval trainvalid traindev trainvalno", TRAINING | VALIDATION},
    {"val valid validation minival valminusminival", VALIDATION},
    {"dev devel development eval evaluation validate holdout heldout", VALIDATION, true},
    {"test testing testdev", TEST},
    {"pred predict prediction predictions", TEST, true},
};

// Words that go with any split. They may be joined to its word, as in "trainset".
#define FILLERS "set sets data dataset split images image imgs img pics photos files folder dir"

static bool take_split_word(md_split_name *r, const char *word) {
  for (int length = (int)MD_MIN(strlen(word), 20); length >= 3; length--) {
    if (word[length] && !md_is_one_of(word + length, FILLERS " " MD_LABEL_WORDS)) continue;
    for (size_t i = 0; i < MD_COUNT(split_words); i++) {
      if (!md_is_one_of(md_path_format("%.*s", length, word).text, split_words[i].words)) continue;
      r->is_doubtful = split_words[i].is_doubtful && (r->is_doubtful || !r->roles);
      r->roles |= split_words[i].roles;
      return true;
    }
  }
  return false;
}

// As in "DUTS-TR". In lower case, or by themselves, these letters are also the codes of languages.
static bool take_abbreviation(md_split_name *r, const char *written) {
  unsigned roles = !strncmp(written, "TR", 2)   ? TRAINING
                   : !strncmp(written, "VD", 2) ? VALIDATION
                   : !strncmp(written, "TE", 2) ? TEST
                                                : 0;
  r->roles |= roles;
  return roles != 0;
}

md_split_name md_read_split_name(const char *name) {
  md_split_name r = {0};
  bool names_labels = false;
  for (md_word word; md_next_word(&name, &word);) {
    if (*r.rest.text && !r.roles && strlen(word.text) == 2 && take_abbreviation(&r, name - 2)) continue;
    names_labels |= md_has_word(word.text, MD_LABEL_WORDS); // "train_masks" belongs to a split, and is none
    // Single letters are versions and sizes: "train_v2", "trainA", "val5k".
    if (!take_split_word(&r, word.text) && word.text[1] && !md_is_one_of(word.text, FILLERS))
      r.rest = md_path_format("%s %s", r.rest.text, word.text);
  }
  // "train_test_split" is the folder around the splits.
  r.may_be_split = r.roles && !names_labels && (r.roles & (TRAINING | TEST)) != (TRAINING | TEST);
  r.is_plain = r.may_be_split && !r.is_doubtful && !*r.rest.text;
  return r;
}

static md_split_role role_of(unsigned roles) {
  if (roles & TRAINING) return MD_SPLIT_TRAINING;
  return roles & TEST ? MD_SPLIT_TEST : roles ? MD_SPLIT_VALIDATION : MD_SPLIT_UNKNOWN;
}

md_split_role md_split_role_of(const char *name) { return role_of(md_read_split_name(name).roles); }

bool md_is_split_name(const char *name) { return md_read_split_name(name).is_plain; }

bool md_names_part(const char *name) {
  return md_split_role_of(name) != MD_SPLIT_UNKNOWN ||
         md_has_word(name,
                     MD_PICTURE_WORDS " " MD_LABEL_WORDS " " MD_WEAK_LABEL_WORDS " xml xmls json jsons");
}

bool md_is_union_name(const char *name) {
  md_split_name r = md_read_split_name(name);
  return (r.roles & TRAINING) && r.roles != TRAINING;
}

md_path md_path_split_word(const char *path) {
  for (const char *word = md_path_base(path); *word; word += *word != '\0') {
    size_t length = strcspn(word, "_-.");
    md_path split = md_path_format("%.*s", (int)length, word);
    md_split_name r = md_read_split_name(split.text);
    if (r.may_be_split && !*r.rest.text && !(r.is_doubtful && r.roles == TEST)) {
      size_t next = word[length] ? 1 + strcspn(word + length + 1, "_-.") : 0;
      md_path pair = md_path_format("%.*s", (int)(length + next), word);
      return !md_is_union_name(split.text) && md_is_union_name(pair.text) ? pair : split;
    }
    word += length;
  }
  return md_path_format("%s", "");
}
