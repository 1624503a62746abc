#include "runtime/data/records/yaml_value.h"

#include "runtime/data/yolo/yaml.h"
#include "runtime/text/paths.h"

#include <math.h>
#include <string.h>

// Aliases let a short text stand for endless values.
enum { MOST_DEPTH = 64, MOST_VALUES = 1 << 20, MOST_BYTES = 1 << 26 };

typedef struct reading {
  md_context *context;
  const char *name;
  yaml_document_t document;
  size_t values, bytes;
} reading;

static md_status read_scalar(md_context *context, const yaml_node_t *node, md_value *out) {
  const char *text = md_yaml_text(node);
  size_t length = node->data.scalar.length;
  int64_t integer;
  double number;
  if (node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
    return md_value_set_string(context, out, text, length);
  if (!length || md_is_one_of(text, "~ null false")) *out = md_boolean(false);
  else if (md_is_one_of(text, "true")) *out = md_boolean(true);
  else if (md_is_one_of(text, ".inf infinity")) *out = md_number(INFINITY);
  else if (md_is_one_of(text, "-.inf -infinity")) *out = md_number(-INFINITY);
  else if (!strpbrk(text, ".eE") && md_parse_integer(text, length, &integer)) *out = md_integer(integer);
  else if (md_parse_number(text, length, &number)) *out = md_number(number);
  else return md_value_set_string(context, out, text, length);
  return MD_OK;
}

// `out` is NULL if there was no memory for it.
static md_status read_node(reading *r, const yaml_node_t *node, int depth, md_value *out) {
  if (!out) return MD_ERROR_MEMORY;
  if (node->type == YAML_SCALAR_NODE) r->bytes += node->data.scalar.length;
  if (depth > MOST_DEPTH || ++r->values > MOST_VALUES || r->bytes > MOST_BYTES)
    return md_fail(r->context, MD_ERROR_FORMAT, "%s: has too many values, or one that holds itself", r->name);
  if (node->type == YAML_SCALAR_NODE) return read_scalar(r->context, node, out);
  *out = md_table();
  for (int i = 0; i < md_yaml_count(node); i++) {
    const char *key = md_yaml_key(&r->document, node, i);
    if (node->type == YAML_MAPPING_NODE && !key)
      return md_fail(r->context, MD_ERROR_FORMAT, "%s:%zu: a key is no text", r->name,
                     node->start_mark.line + 1);
    r->bytes += key ? strlen(key) : 0;
    md_value *slot = key ? md_value_field(r->context, out, key) : md_value_append(r->context, out);
    MD_TRY(read_node(r, md_yaml_item(&r->document, node, i), depth + 1, slot));
  }
  return MD_OK;
}

md_status md_yaml_to_value(md_context *context, const char *name, md_span text, md_value *out) {
  reading r = {context, name};
  MD_TRY(md_yaml_parse(context, name, text, &r.document));
  const yaml_node_t *root = yaml_document_get_root_node(&r.document);
  md_status status = root ? read_node(&r, root, 0, out) : MD_OK;
  yaml_document_delete(&r.document);
  return status;
}
