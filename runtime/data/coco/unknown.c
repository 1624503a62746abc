// The members of an image or annotation that moondog does not know.
#include "runtime/data/coco/coco.h"
#include "runtime/data/positions.h"

#include <string.h>

enum { MOST_DEPTH = 16 };

static bool is_list_of_numbers(const md_json *list) {
  return list->kind == MD_JSON_LIST && list->count >= 2 && list[1].kind == MD_JSON_NUMBER;
}

// A box, a ring or joints, under any name.
static bool has_form_of_shape(const md_json *list) {
  if (is_list_of_numbers(list)) return list->count >= 4 && (list->count % 2 == 0 || list->count % 3 == 0);
  return list->count >= 2 && is_list_of_numbers(list + 1) && list[1].count <= 3;
}

static bool holds_coordinates(const char *name, const md_json *value, int depth) {
  double number;
  if (md_json_number(value, &number)) return md_names_coordinate(name);
  if (value->kind == MD_JSON_STRING)
    return strcmp(name, "counts") == 0 || (md_names_shape(name) && md_spells_numbers(value->text));
  if (depth == MOST_DEPTH) return false;
  if (value->kind == MD_JSON_LIST) {
    if (!md_names_other_numbers(name) &&
        (has_form_of_shape(value) || (md_names_shape(name) && is_list_of_numbers(value))))
      return true;
    MD_JSON_EACH(element, value) if (holds_coordinates(name, element, depth + 1)) return true;
  } else if (value->kind == MD_JSON_OBJECT) {
    MD_JSON_EACH_KEY(key, value) {
      bool is_rewritten = depth == 0 && strcmp(name, "attributes") == 0 && strcmp(key->text, "rotation") == 0;
      if (!is_rewritten && holds_coordinates(key->text, key + 1, depth + 1)) return true;
    }
  }
  return false;
}

void md_coco_keep_unknown(md_builder *builder, const md_json *element, const char *const *known,
                          const char **extra, const char **parts) {
  md_string plain = {builder->context}, placed = {builder->context};
  MD_JSON_EACH_KEY(key, element) {
    const char *const *name = known;
    while (*name && strcmp(*name, key->text) != 0) name++;
    if (*name) continue;
    md_string *text = parts && holds_coordinates(key->text, key + 1, 0) ? &placed : &plain;
    md_string_add(text, ",");
    md_json_add(text, key);
    md_string_add(text, ":");
    md_json_add(text, key + 1);
  }
  *extra = md_keep_string(&builder->kept, &plain);
  if (parts) *parts = md_keep_string(&builder->kept, &placed);
}
