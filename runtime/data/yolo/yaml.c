#include "runtime/data/yolo/yaml.h"

#include "runtime/text/paths.h"

#include <string.h>

enum { MOST_DEPTH = 64 };

static md_status fail_parser(md_context *context, const char *name, const yaml_parser_t *parser) {
  if (parser->error == YAML_MEMORY_ERROR) return md_fail(context, MD_ERROR_MEMORY, "not enough memory");
  if (parser->error == YAML_READER_ERROR)
    return md_fail(context, MD_ERROR_FORMAT, "%s: not UTF-8 text at byte %zu: %s", name,
                   parser->problem_offset, parser->problem);
  return md_fail(context, MD_ERROR_FORMAT, "%s:%zu: not valid YAML: %s", name, parser->problem_mark.line + 1,
                 parser->problem ? parser->problem : "");
}

// libyaml takes quadratic time over deep nesting, and writes it out by recursion.
static md_status check_depth(md_context *context, const char *name, yaml_parser_t *parser) {
  int depth = 0;
  for (yaml_event_type_t type = YAML_NO_EVENT; type != YAML_STREAM_END_EVENT;) {
    yaml_event_t event;
    if (!yaml_parser_parse(parser, &event)) return fail_parser(context, name, parser);
    type = event.type;
    yaml_event_delete(&event);
    depth += type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
    depth -= type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT;
    if (depth > MOST_DEPTH)
      return md_fail(context, MD_ERROR_FORMAT, "%s: values are nested too deeply", name);
  }
  return MD_OK;
}

// Checks the text if `out` is NULL, and otherwise loads it.
static md_status parse(md_context *context, const char *name, md_span text, yaml_document_t *out) {
  yaml_parser_t parser;
  if (!yaml_parser_initialize(&parser)) return md_fail(context, MD_ERROR_MEMORY, "not enough memory");
  yaml_parser_set_input_string(&parser, (const unsigned char *)text.text, text.length);
  md_status status = MD_OK;
  if (!out) status = check_depth(context, name, &parser);
  else if (!yaml_parser_load(&parser, out)) status = fail_parser(context, name, &parser);
  yaml_parser_delete(&parser);
  return status;
}

md_status md_yaml_parse(md_context *context, const char *name, md_span text, yaml_document_t *out) {
  MD_TRY(parse(context, name, text, NULL));
  return parse(context, name, text, out);
}

md_status md_yaml_load(md_context *context, const char *name, md_span text, yaml_document_t *out) {
  MD_TRY(md_yaml_parse(context, name, text, out));
  const yaml_node_t *root = yaml_document_get_root_node(out);
  if (root && root->type == YAML_MAPPING_NODE) return MD_OK;
  yaml_document_delete(out);
  return md_fail(context, MD_ERROR_FORMAT, "%s: expected keys such as \"train:\" and \"names:\"", name);
}

static int add_output(void *user, unsigned char *bytes, size_t size) {
  md_string_add_n(user, bytes, size);
  return ((md_string *)user)->status == MD_OK;
}

md_status md_yaml_dump(md_string *text, yaml_document_t *document) {
  yaml_emitter_t emitter;
  bool written = yaml_emitter_initialize(&emitter);
  if (written) {
    yaml_emitter_set_output(&emitter, add_output, text);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);
    written = yaml_emitter_dump(&emitter, document) && yaml_emitter_close(&emitter);
    yaml_emitter_delete(&emitter);
  } else {
    yaml_document_delete(document);
  }
  return written ? MD_OK : md_fail(text->context, MD_ERROR_MEMORY, "not enough memory to write YAML");
}

const char *md_yaml_text(const yaml_node_t *node) {
  return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

int md_yaml_count(const yaml_node_t *node) {
  if (node && node->type == YAML_SEQUENCE_NODE)
    return (int)(node->data.sequence.items.top - node->data.sequence.items.start);
  if (node && node->type == YAML_MAPPING_NODE)
    return (int)(node->data.mapping.pairs.top - node->data.mapping.pairs.start);
  return 0;
}

yaml_node_t *md_yaml_item(yaml_document_t *document, const yaml_node_t *node, int position) {
  return yaml_document_get_node(document, node->type == YAML_MAPPING_NODE
                                              ? node->data.mapping.pairs.start[position].value
                                              : node->data.sequence.items.start[position]);
}

const char *md_yaml_key(yaml_document_t *document, const yaml_node_t *mapping, int position) {
  if (mapping->type != YAML_MAPPING_NODE) return NULL;
  return md_yaml_text(yaml_document_get_node(document, mapping->data.mapping.pairs.start[position].key));
}

yaml_node_t *md_yaml_member(yaml_document_t *document, const yaml_node_t *mapping, const char *key) {
  for (int i = md_yaml_count(mapping) - 1; i >= 0; i--) {
    const char *name = md_yaml_key(document, mapping, i);
    if (!name || strcmp(name, key) != 0) continue;
    yaml_node_t *value = md_yaml_item(document, mapping, i);
    const char *text = md_yaml_text(value);
    bool is_null =
        text &&
        (!*text || (value->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && md_is_one_of(text, "~ null")));
    return is_null ? NULL : value;
  }
  return NULL;
}
