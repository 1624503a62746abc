// Small XML files as trees.
#ifndef MD_DATA_VOC_XML_H
#define MD_DATA_VOC_XML_H

#include "runtime/core/arena.h"
#include "runtime/text/text.h"

typedef struct md_xml {
  const char *name;
  const char *attributes; // as XML, each after a space
  const char *text;       // trimmed; "" for an element that has children
  int64_t line;
  struct md_xml *first_child, *next;
  const char **pairs; // the attributes again, as name, value, name ...; ends with NULL
} md_xml;

// The tree lives in `arena`. A syntax error names the line, and a file that declares entities is refused.
md_status md_xml_parse(md_arena *arena, const char *name, md_span text, const md_xml **out);
// NULL if `element` is NULL or has no such child, in any letter case.
const md_xml *md_xml_child(const md_xml *element, const char *name);
// Adds the element on lines of its own, after `depth` tabs.
void md_xml_add(md_string *xml, const md_xml *element, int depth);

#endif
