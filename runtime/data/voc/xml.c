#include "runtime/data/voc/xml.h"

#include "runtime/core/numbers.h"
#include "runtime/text/paths.h"

#include <expat.h>
#include <stdio.h>
#include <string.h>

enum { MOST_DEPTH = 64 };

typedef struct parser {
  md_arena *arena;
  XML_Parser expat;
  const char *refusal;
  char unknown_encoding[48];
  md_string text;
  md_xml document;
  md_xml *open[MOST_DEPTH + 1], *last_child[MOST_DEPTH + 1];
  int depth;
} parser;

static void stop(parser *p, const char *refusal) {
  p->refusal = refusal;
  XML_StopParser(p->expat, XML_FALSE);
}

static const char *keep_text(parser *p, bool trim) {
  md_span text = {md_string_text(&p->text), p->text.length};
  if (trim) text = md_span_trim(text);
  const char *kept = md_arena_text_n(p->arena, text.text, text.length);
  md_string_cut(&p->text, 0);
  return kept;
}

static void on_start(void *user, const char *name, const char **attributes) {
  parser *p = user;
  md_xml *element = p->depth < MOST_DEPTH && !p->refusal ? md_arena_alloc(p->arena, sizeof *element) : NULL;
  if (!element) {
    stop(p, "elements are nested too deeply");
    return;
  }
  md_string_cut(&p->text, 0);
  size_t count = 0;
  while (attributes[count]) count++;
  const char **pairs = md_arena_copy(p->arena, attributes, (count + 1) * sizeof *pairs);
  for (size_t i = 0; pairs && i < count; i++) pairs[i] = md_arena_text(p->arena, attributes[i]);
  for (size_t i = 0; i + 1 < count; i += 2) {
    md_string_format(&p->text, " %s=\"", attributes[i]);
    md_string_add_xml(&p->text, attributes[i + 1], strlen(attributes[i + 1]));
    md_string_add(&p->text, "\"");
  }
  *element = (md_xml){md_arena_text(p->arena, name), keep_text(p, false), "",
                      (int64_t)XML_GetCurrentLineNumber(p->expat), .pairs = pairs};
  md_xml **last = &p->last_child[p->depth];
  *(*last ? &(*last)->next : &p->open[p->depth]->first_child) = element;
  *last = element;
  p->open[++p->depth] = element;
  p->last_child[p->depth] = NULL;
}

static void on_end(void *user, const char *name) {
  (void)name;
  parser *p = user;
  if (p->refusal) return;
  md_xml *element = p->open[p->depth--];
  if (!element->first_child) element->text = keep_text(p, true);
}

static void on_text(void *user, const char *text, int length) {
  md_string_add_n(&((parser *)user)->text, text, (size_t)length);
}

static void on_doctype(void *user, const char *name, const char *system, const char *public, int has_subset) {
  (void)name, (void)system, (void)public;
  if (has_subset) stop(user, "a DOCTYPE with declarations is not read");
}

// expat itself reads only UTF-8, UTF-16 and Latin-1.
static int on_encoding(void *user, const char *name, XML_Encoding *unused) {
  (void)unused;
  parser *p = user;
  snprintf(p->unknown_encoding, sizeof p->unknown_encoding, "%s", name);
  return XML_STATUS_ERROR;
}

// Text that came as UTF-16 has been converted, and still declares what it was.
static const char *encoding_of(md_span text) {
  size_t start = MD_MIN(text.length, 60);
  return memmem(text.text, start, "TF-16", 5) || memmem(text.text, start, "tf-16", 5) ? "UTF-8" : NULL;
}

// `encoding` overrules the one that is declared, unless it is NULL.
static md_status parse(md_arena *arena, const char *name, md_span text, const char *encoding,
                       const md_xml **out) {
  md_context *context = arena->context;
  if (text.length > INT32_MAX) return md_fail(context, MD_ERROR_LIMIT, "%s: is larger than 2 GB", name);
  parser p = {arena, XML_ParserCreate(encoding), .text = {context}};
  if (!p.expat) return md_fail(context, MD_ERROR_MEMORY, "not enough memory");
  p.open[0] = &p.document;
  XML_SetUserData(p.expat, &p);
  XML_SetElementHandler(p.expat, on_start, on_end);
  XML_SetCharacterDataHandler(p.expat, on_text);
  XML_SetStartDoctypeDeclHandler(p.expat, on_doctype);
  XML_SetUnknownEncodingHandler(p.expat, on_encoding, &p);
  bool parsed = XML_Parse(p.expat, text.text, (int)text.length, XML_TRUE) == XML_STATUS_OK;
  md_status status = *arena->status != MD_OK ? *arena->status : p.text.status;
  if (status == MD_OK && !parsed && !*p.unknown_encoding)
    status = md_fail(context, MD_ERROR_FORMAT, "%s:%lu: not valid XML: %s", name,
                     (unsigned long)XML_GetCurrentLineNumber(p.expat),
                     p.refusal ? p.refusal : XML_ErrorString(XML_GetErrorCode(p.expat)));
  XML_ParserFree(p.expat);
  md_string_release(&p.text);
  *out = p.document.first_child;
  if (status != MD_OK || !*p.unknown_encoding) return status;
  md_buffer *converted;
  MD_TRY(md_text_convert(context, name, p.unknown_encoding, text, &converted));
  status = parse(arena, name, (md_span){converted->data, converted->size}, "UTF-8", out);
  md_buffer_release(converted);
  return status;
}

md_status md_xml_parse(md_arena *arena, const char *name, md_span text, const md_xml **out) {
  md_span trimmed = md_span_trim(text);
  if (trimmed.length > 1 && trimmed.text[1] == '?') text = trimmed; // nothing may come before the declaration
  return parse(arena, name, text, encoding_of(text), out);
}

const md_xml *md_xml_child(const md_xml *element, const char *name) {
  for (const md_xml *child = element ? element->first_child : NULL; child; child = child->next)
    if (md_is_one_of(child->name, name)) return child;
  return NULL;
}

static void indent(md_string *xml, int depth) {
  for (; depth > 0; depth--) md_string_add(xml, "\t");
}

void md_xml_add(md_string *xml, const md_xml *element, int depth) {
  indent(xml, depth);
  md_string_format(xml, "<%s%s>%s", element->name, element->attributes, element->first_child ? "\n" : "");
  md_string_add_xml(xml, element->text, strlen(element->text));
  for (const md_xml *child = element->first_child; child; child = child->next)
    md_xml_add(xml, child, depth + 1);
  if (element->first_child) indent(xml, depth);
  md_string_format(xml, "</%s>\n", element->name);
}
