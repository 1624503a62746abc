#include "runtime/text/json.h"

#include "runtime/core/file.h"
#include "runtime/core/numbers.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <yajl/yajl_parse.h>

enum { MOST_DEPTH = 128, CHUNK_BYTES = 1 << 18 };

const md_json *md_json_member(const md_json *object, const char *name) {
  if (!md_json_is(object, MD_JSON_OBJECT)) return NULL;
  const md_json *found = NULL; // the last of several, as in Python
  MD_JSON_EACH_KEY(key, object) if (strcmp(key->text, name) == 0) found = key + 1;
  return md_json_is(found, MD_JSON_NULL) ? NULL : found;
}

static bool has_digits(const md_json *value) {
  return md_json_is(value, MD_JSON_NUMBER) || md_json_is(value, MD_JSON_STRING);
}

bool md_json_number(const md_json *value, double *out) {
  return has_digits(value) && md_parse_number(value->text, value->count, out);
}

bool md_json_integer(const md_json *value, int64_t *out) {
  return has_digits(value) && md_parse_integer(value->text, value->count, out);
}

void md_json_add(md_string *json, const md_json *value) {
  if (value->kind == MD_JSON_STRING) {
    md_string_add_json(json, value->text, value->count);
  } else if (value->kind < MD_JSON_STRING) {
    md_string_add(json, value->text);
  } else {
    bool is_object = value->kind == MD_JSON_OBJECT;
    size_t position = 0;
    md_string_add(json, is_object ? "{" : "[");
    MD_JSON_EACH(child, value) {
      if (position > 0) md_string_add(json, is_object && position % 2 == 1 ? ":" : ",");
      md_json_add(json, child);
      position++;
    }
    md_string_add(json, is_object ? "}" : "]");
  }
}

static int position_in(const char *const *names, const char *name) {
  for (int i = 0; names[i]; i++)
    if (strcmp(names[i], name) == 0) return i;
  return -1;
}

typedef struct parser {
  md_context *context;
  md_json_handler *handler;
  const char *name;
  yajl_handle yajl;
  md_status status;
  const char *refusal; // why a callback stopped the parse, if the line belongs in the message
  int64_t lines;       // in the chunks before this one
  bool in_document;
  int list; // the streamed list that is open, or -1
  md_string member;
  // The tree that is being built.
  md_json *nodes;
  char *texts;
  size_t node_count, node_room, text_size, text_room;
  uint32_t open[MOST_DEPTH];
  int depth;
} parser;

static int refuse(parser *p, const char *reason) {
  p->refusal = reason;
  return false;
}

static bool make_room(parser *p, size_t length) {
  if (p->node_count >= UINT32_MAX / 2 || p->text_size + length >= UINT32_MAX / 2)
    return refuse(p, "one value is larger than 2 GB");
  md_json *nodes = md_grow(p->context, p->nodes, MD_MAX(p->node_count + 1, 256), sizeof *nodes);
  if (nodes) p->nodes = nodes;
  char *texts = nodes ? md_grow(p->context, p->texts, MD_MAX(p->text_size + length + 1, 4096), 1) : NULL;
  if (!texts) {
    p->status = MD_ERROR_MEMORY;
    return false;
  }
  p->texts = texts;
  p->node_room = md_block_size(nodes) / sizeof *nodes;
  p->text_room = md_block_size(texts);
  return true;
}

static bool add_node(parser *p, md_json_kind kind, const void *text, size_t length) {
  if (!p->in_document) return refuse(p, "expected an object {...}");
  if ((p->node_count == p->node_room || p->text_size + length >= p->text_room) && !make_room(p, length))
    return false;
  if (p->depth > 0) p->nodes[p->open[p->depth - 1]].count++;
  p->nodes[p->node_count++] = (md_json){kind, 1, (uint32_t)length, (uint32_t)p->text_size};
  memcpy(p->texts + p->text_size, text, length);
  p->text_size += length;
  p->texts[p->text_size++] = '\0';
  return true;
}

static int hand_over_if_whole(parser *p) {
  if (p->depth > 0) return true;
  for (size_t i = 0; i < p->node_count; i++) p->nodes[i].text = p->texts + p->nodes[i].offset;
  p->status = p->handler->take(p->handler->user, p->list, md_string_text(&p->member), p->nodes);
  p->node_count = p->text_size = 0;
  return p->status == MD_OK;
}

static int add_leaf(void *user, md_json_kind kind, const void *text, size_t length) {
  return add_node(user, kind, text, length) && hand_over_if_whole(user);
}

static int on_null(void *user) { return add_leaf(user, MD_JSON_NULL, "null", 4); }

static int on_boolean(void *user, int value) {
  return add_leaf(user, MD_JSON_BOOLEAN, value ? "true" : "false", value ? 4 : 5);
}

static int on_number(void *user, const char *text, size_t length) {
  return add_leaf(user, MD_JSON_NUMBER, text, length);
}

static int on_string(void *user, const unsigned char *text, size_t length) {
  return add_leaf(user, MD_JSON_STRING, text, length);
}

static int on_key(void *user, const unsigned char *text, size_t length) {
  parser *p = user;
  if (p->depth > 0) return add_node(p, MD_JSON_STRING, text, length);
  md_string_cut(&p->member, 0);
  md_string_add_n(&p->member, text, length);
  p->status = p->member.status;
  return p->status == MD_OK;
}

static int open_node(parser *p, md_json_kind kind) {
  if (p->depth == MOST_DEPTH) return refuse(p, "values are nested too deeply");
  if (!add_node(p, kind, "", 0)) return false;
  p->open[p->depth++] = (uint32_t)p->node_count - 1;
  return true;
}

static int on_object(void *user) {
  parser *p = user;
  if (p->in_document) return open_node(p, MD_JSON_OBJECT);
  p->in_document = true;
  return true;
}

static int on_list(void *user) {
  parser *p = user;
  if (p->handler->lists && p->in_document && p->depth == 0 && p->list < 0) {
    p->list = position_in(p->handler->lists, md_string_text(&p->member));
    if (p->list >= 0) p->handler->lists_seen |= 1U << p->list;
    if (p->list >= 0) return true;
  }
  return open_node(p, MD_JSON_LIST);
}

static int on_end(void *user) {
  parser *p = user;
  if (p->depth == 0) {
    p->list = -1;
    return true;
  }
  uint32_t node = p->open[--p->depth];
  p->nodes[node].size = (uint32_t)p->node_count - node;
  return hand_over_if_whole(p);
}

static int64_t count_lines(const char *text, size_t size) {
  int64_t lines = 0;
  for (const char *end = text + size; (text = memchr(text, '\n', (size_t)(end - text))); text++) lines++;
  return lines;
}

static md_status fail_syntax(parser *p, md_span chunk) {
  MD_TRY(md_refuse_lfs_pointer(p->context, p->name, chunk.text, chunk.length));
  size_t at = MD_MIN(yajl_get_bytes_consumed(p->yajl), chunk.length), from = at - MD_MIN(at, 24);
  for (size_t i = from; i + 1 < at; i++)
    if (chunk.text[i] == '\n') from = i + 1;
  md_span near = {chunk.text + from, MD_MIN(chunk.length - from, at - from + 12)};
  md_span_next_line(&(md_span){near.text, near.length}, &near);
  unsigned char *reason = yajl_get_error(p->yajl, false, NULL, 0);
  const char *cause = p->refusal ? p->refusal : reason ? (const char *)reason : "";
  md_set_message(p->context, "%s:%" PRId64 ": not valid JSON: %.*s%s%.*s", p->name,
                 p->lines + count_lines(chunk.text, at - (at > 0)) + 1, (int)strcspn(cause, "\n"), cause,
                 near.length ? " Near: " : "", (int)near.length, near.text);
  yajl_free_error(p->yajl, reason);
  return MD_ERROR_FORMAT;
}

// An empty chunk ends the text.
static md_status feed(parser *p, md_span chunk) {
  yajl_status result = chunk.length ? yajl_parse(p->yajl, (const unsigned char *)chunk.text, chunk.length)
                                    : yajl_complete_parse(p->yajl);
  if (p->status != MD_OK) return p->status;
  if (result != yajl_status_ok) return fail_syntax(p, chunk);
  p->lines += count_lines(chunk.text, chunk.length);
  return md_poll(p->context);
}

static md_status begin(parser *p, md_context *context, const char *name, md_json_handler *handler) {
  static const yajl_callbacks callbacks = {on_null,   on_boolean, NULL,   NULL,    on_number, on_string,
                                           on_object, on_key,     on_end, on_list, on_end};
  *p = (parser){context, handler, name, yajl_alloc(&callbacks, NULL, p), .list = -1, .member = {context}};
  p->lines = handler->lines_before;
  p->in_document = !handler->lists;
  return p->yajl ? MD_OK : md_fail(context, MD_ERROR_MEMORY, "not enough memory");
}

static md_status finish(parser *p, md_status status) {
  if (status == MD_OK) status = feed(p, (md_span){""});
  yajl_free(p->yajl);
  md_string_release(&p->member);
  md_free(p->nodes);
  md_free(p->texts);
  return status;
}

md_status md_json_parse(md_context *context, const char *name, md_span text, md_json_handler *handler) {
  parser p;
  MD_TRY(begin(&p, context, name, handler));
  size_t mark = md_text_mark_size(text.text, text.length);
  return finish(&p, text.length > mark ? feed(&p, (md_span){text.text + mark, text.length - mark}) : MD_OK);
}

static md_status feed_whole(parser *p) {
  md_buffer *text = NULL;
  MD_TRY(md_text_read(p->context, p->name, &text));
  md_status status = feed(p, (md_span){text->data, text->size});
  md_buffer_release(text);
  return status;
}

static md_status feed_file(parser *p, FILE *file, char *chunk) {
  int64_t limit = p->context->limits.annotation_bytes;
  int64_t bytes = md_os_facts(p->name).size;
  if (bytes > limit)
    return md_fail(p->context, MD_ERROR_LIMIT,
                   "%s: has %" PRId64 " bytes, and the limit annotation_bytes is %" PRId64, p->name, bytes,
                   limit);
  size_t size;
  for (bool first = true; (size = fread(chunk, 1, CHUNK_BYTES, file)) > 0; first = false) {
    if (first && md_text_is_utf16(chunk, size)) return feed_whole(p);
    size_t mark = first ? md_text_mark_size(chunk, size) : 0;
    MD_TRY(feed(p, (md_span){chunk + mark, size - mark}));
  }
  return ferror(file) ? md_fail_system(p->context, "read", p->name) : MD_OK;
}

md_status md_json_parse_file(md_context *context, const char *path, md_json_handler *handler) {
  FILE *file = fopen(path, "rbe");
  if (!file) return md_fail_system(context, "read", path);
  char *chunk = md_alloc(context, CHUNK_BYTES);
  parser p;
  md_status status = chunk ? begin(&p, context, path, handler) : MD_ERROR_MEMORY;
  if (status == MD_OK) status = finish(&p, feed_file(&p, file, chunk));
  md_free(chunk);
  fclose(file);
  return status;
}
