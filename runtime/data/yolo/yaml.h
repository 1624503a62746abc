// The little that is asked of libyaml's documents.
#ifndef MD_DATA_YOLO_YAML_H
#define MD_DATA_YOLO_YAML_H

#include "runtime/text/text.h"

#include <yaml.h>

// After a success the caller deletes the document. A syntax error names the line.
md_status md_yaml_parse(md_context *context, const char *name, md_span text, yaml_document_t *out);
// The same for a data set's file, whose root is a mapping.
md_status md_yaml_load(md_context *context, const char *name, md_span text, yaml_document_t *out);
// Adds the document's text, and deletes the document.
md_status md_yaml_dump(md_string *text, yaml_document_t *document);

// NULL if the mapping has no such key, or its value is null.
yaml_node_t *md_yaml_member(yaml_document_t *document, const yaml_node_t *mapping, const char *key);
// NULL unless the node is a scalar.
const char *md_yaml_text(const yaml_node_t *node);
// Of a sequence's items or a mapping's pairs; 0 for any other node and for NULL.
int md_yaml_count(const yaml_node_t *node);
// A sequence's item, or the value of a mapping's pair.
yaml_node_t *md_yaml_item(yaml_document_t *document, const yaml_node_t *node, int position);
// The key of a mapping's pair as text, or NULL.
const char *md_yaml_key(yaml_document_t *document, const yaml_node_t *mapping, int position);

#endif
