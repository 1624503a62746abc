#include "runtime/codec/npy.h"

#include "runtime/core/numbers.h"
#include "runtime/math/shape.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are stored as they are in memory");

enum { MAGIC_SIZE = 6, VERSION_1_PREFIX = 10, ALIGNMENT = 64, CHUNK = 1 << 20 };

static const char magic[MAGIC_SIZE] = {'\x93', 'N', 'U', 'M', 'P', 'Y'};

typedef struct element_type {
  const char *code; // the kind, and the size in bytes
  md_dtype dtype;
} element_type;

// The first code of a dtype is the one that is written.
static const element_type element_types[] = {
    {"b1", MD_BOOL},  {"u1", MD_UINT8},   {"u2", MD_UINT16},  {"i4", MD_INT32},
    {"i8", MD_INT64}, {"f2", MD_FLOAT16}, {"f4", MD_FLOAT32}, {"f8", MD_FLOAT64},
    {"i1", MD_INT32}, {"i2", MD_INT32},   {"u4", MD_INT64},
};

typedef struct header {
  const element_type *type;
  bool big_endian;
  bool fortran_order;
  int ndim;
  int64_t shape[MD_MAX_DIMS];
  size_t size; // of all that comes before the elements
} header;

// The header is a Python dictionary, as text.
typedef struct parser {
  md_context *context;
  const char *at;
  const char *end;
} parser;

static md_status damaged(md_context *context, const char *how) {
  return md_fail(context, MD_ERROR_FORMAT, "the .npy file is damaged: %s", how);
}

static bool accept_word(parser *p, const char *word) {
  while (p->at < p->end && (*p->at == ' ' || *p->at == '\n' || *p->at == '\t')) p->at++;
  size_t length = strlen(word);
  if ((size_t)(p->end - p->at) < length || memcmp(p->at, word, length) != 0) return false;
  p->at += length;
  return true;
}

static bool accept_string(parser *p, char *text, size_t size) {
  if (!accept_word(p, "'") && !accept_word(p, "\"")) return false;
  const char *close = memchr(p->at, p->at[-1], (size_t)(p->end - p->at));
  if (!close || (size_t)(close - p->at) >= size) return false;
  for (; p->at < close; p->at++) *text++ = (char)(*p->at >= ' ' && *p->at <= '~' ? *p->at : '?');
  *text = '\0';
  p->at++;
  return true;
}

static md_status parse_type(parser *p, header *out) {
  char text[32];
  if (!accept_string(p, text, sizeof text))
    return md_fail(p->context, MD_ERROR_FORMAT, "the .npy file holds records, not plain numbers");
  out->big_endian = text[0] == '>';
  const char *code = text + (text[0] && strchr("<>|=", text[0]));
  for (size_t i = 0; i < MD_COUNT(element_types); i++)
    if (strcmp(code, element_types[i].code) == 0) out->type = &element_types[i];
  if (out->type) return MD_OK;
  return md_fail(p->context, MD_ERROR_FORMAT,
                 "the .npy file has the element type \"%s\", which no dtype holds", text);
}

static md_status parse_order(parser *p, header *out) {
  out->fortran_order = accept_word(p, "True");
  return out->fortran_order || accept_word(p, "False") ? MD_OK : damaged(p->context, "bad fortran_order");
}

static md_status parse_shape(parser *p, header *out) {
  if (!accept_word(p, "(")) return damaged(p->context, "bad shape");
  while (!accept_word(p, ")")) {
    if (out->ndim == MD_MAX_DIMS)
      return md_fail(p->context, MD_ERROR_LIMIT, "the .npy file has more than %d dimensions", MD_MAX_DIMS);
    const char *first = p->at;
    int64_t size = 0;
    for (; p->at < p->end && *p->at >= '0' && *p->at <= '9' && p->at - first < 18; p->at++)
      size = size * 10 + (*p->at - '0');
    if (p->at == first) return damaged(p->context, "bad shape");
    out->shape[out->ndim++] = size;
    accept_word(p, "L"); // from Python 2
    if (!accept_word(p, ",")) return accept_word(p, ")") ? MD_OK : damaged(p->context, "bad shape");
  }
  return MD_OK;
}

static md_status parse_header(parser *p, header *out) {
  static const char *const keys[] = {"descr", "fortran_order", "shape"};
  static md_status (*const parsers[])(parser *, header *) = {parse_type, parse_order, parse_shape};
  bool seen[MD_COUNT(keys)] = {false};
  if (!accept_word(p, "{")) return damaged(p->context, "the header is no dictionary");
  for (size_t count = 0; count < MD_COUNT(keys); count++) {
    char key[16];
    if (!accept_string(p, key, sizeof key) || !accept_word(p, ":"))
      return damaged(p->context, "the header lacks a key");
    size_t i = 0;
    while (i < MD_COUNT(keys) && strcmp(key, keys[i]) != 0) i++;
    if (i == MD_COUNT(keys) || seen[i]) return damaged(p->context, "the header has an unexpected key");
    seen[i] = true;
    MD_TRY(parsers[i](p, out));
    accept_word(p, ",");
  }
  return accept_word(p, "}") && out->type ? MD_OK : damaged(p->context, "the header does not end");
}

static int stored_size(const header *found) { return found->type->code[1] - '0'; }

static void read_elements(const header *found, char *target, const uint8_t *source, int64_t count) {
  int size = stored_size(found);
  char kind = found->type->code[0];
  ptrdiff_t target_size = md_dtype_size(found->type->dtype);
  if (size == target_size && !found->big_endian && kind != 'b') {
    memcpy(target, source, (size_t)(count * size));
    return;
  }
  for (int64_t i = 0; i < count; i++, source += size, target += target_size) {
    uint64_t bits = 0;
    for (int byte = 0; byte < size; byte++)
      bits = bits << 8 | source[found->big_endian ? byte : size - 1 - byte];
    if (kind == 'b') bits = bits != 0;
    if (kind == 'i' && size < 4 && bits >> (8 * size - 1)) bits |= UINT64_MAX << 8 * size;
    memcpy(target, &bits, (size_t)target_size);
  }
}

// Gives the elements in the file's own order, with the strides that order has.
static md_status read_data(md_context *context, const header *found, const uint8_t *data, size_t available,
                           md_tensor *out) {
  md_dtype dtype = found->type->dtype;
  size_t size;
  MD_TRY(md_dense_size(context, dtype, found->ndim, found->shape, &size));
  int64_t count = (int64_t)size / md_dtype_size(dtype);
  if ((size_t)count > available / (size_t)stored_size(found))
    return damaged(context, "the data is cut short");
  MD_TRY(md_tensor_new(context, dtype, found->ndim, found->shape, out));
  for (int64_t done = 0; done < count; done += CHUNK) {
    read_elements(found, (char *)md_tensor_bytes(out) + done * md_dtype_size(dtype),
                  data + done * stored_size(found), MD_MIN(count - done, (int64_t)CHUNK));
    MD_TRY(md_poll(context));
  }
  for (int i = 0; found->fortran_order && i < out->ndim; i++)
    out->strides[i] = i ? out->strides[i - 1] * out->shape[i - 1] : md_dtype_size(dtype);
  return MD_OK;
}

static md_status read_header(md_context *context, const uint8_t *file, size_t size, header *out) {
  if (size < MAGIC_SIZE || memcmp(file, magic, MAGIC_SIZE) != 0)
    return md_fail(context, MD_ERROR_FORMAT, "not a .npy file");
  if (size < VERSION_1_PREFIX + 2) return damaged(context, "the header is cut short");
  int version = file[MAGIC_SIZE];
  if (version < 1 || version > 3)
    return md_fail(context, MD_ERROR_FORMAT, "the .npy file has version %d, and 1 to 3 are read", version);
  size_t prefix = version == 1 ? VERSION_1_PREFIX : VERSION_1_PREFIX + 2;
  uint32_t length = 0;
  memcpy(&length, file + MAGIC_SIZE + 2, prefix - MAGIC_SIZE - 2);
  if (length > size - prefix) return damaged(context, "the header is cut short");

  *out = (header){.size = prefix + length};
  const char *text = (const char *)file + prefix;
  return parse_header(&(parser){context, text, text + length}, out);
}

md_status md_npy_decode(md_context *context, const void *bytes, size_t size, md_tensor *out) {
  header found;
  MD_TRY(read_header(context, bytes, size, &found));
  md_tensor stored = {0};
  md_status status =
      read_data(context, &found, (const uint8_t *)bytes + found.size, size - found.size, &stored);
  if (status == MD_OK) status = md_tensor_dense(context, &stored, stored.dtype, out);
  md_tensor_release(&stored);
  return status;
}

// Gives its size. `text` has room for the longest shape.
static size_t write_header(const md_tensor *tensor, char *text, size_t room) {
  const element_type *type = element_types;
  while (type->dtype != tensor->dtype) type++;
  size_t size = VERSION_1_PREFIX;
  size += (size_t)snprintf(text + size, room - size, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                           md_dtype_size(tensor->dtype) == 1 ? '|' : '<', type->code);
  for (int i = 0; i < tensor->ndim; i++)
    size += (size_t)snprintf(text + size, room - size, "%s%" PRId64, i ? ", " : "", tensor->shape[i]);
  size += (size_t)snprintf(text + size, room - size, "%s), }", tensor->ndim == 1 ? "," : "");
  size_t padded = md_round_up(size + 1, ALIGNMENT);
  memset(text + size, ' ', padded - size);
  text[padded - 1] = '\n';
  memcpy(text, magic, MAGIC_SIZE);
  size_t length = padded - VERSION_1_PREFIX;
  memcpy(text + MAGIC_SIZE, (uint8_t[]){1, 0, (uint8_t)length, (uint8_t)(length >> 8)}, 4);
  return padded;
}

static md_status encode(md_context *context, const md_tensor *tensor, md_buffer **out) {
  char text[6 * ALIGNMENT];
  size_t header_size = write_header(tensor, text, sizeof text);
  size_t total = header_size + (size_t)(md_tensor_count(tensor) * md_dtype_size(tensor->dtype));
  md_buffer *file = md_buffer_new(context, total);
  if (!file) return MD_ERROR_MEMORY;
  memcpy(file->data, text, header_size);
  md_status status = md_tensor_store(context, tensor, file->data + header_size);
  if (status == MD_OK) *out = file;
  else md_buffer_release(file);
  return status;
}

md_status md_npy_encode(md_context *context, const md_tensor *tensor, md_buffer **out) {
  if (tensor->dtype != MD_BFLOAT16) return encode(context, tensor, out);
  md_tensor wide = {0};
  MD_TRY(md_tensor_dense(context, tensor, MD_FLOAT32, &wide));
  md_status status = encode(context, &wide, out);
  md_tensor_release(&wide);
  return status;
}

// ---- Arrays as pictures

static md_status probe(md_context *context, md_bytes file, md_image_info *out) {
  header found;
  MD_TRY(read_header(context, file.data, file.size, &found));
  bool is_picture = found.ndim == 2 || found.ndim == 3;
  for (int i = 0; i < found.ndim; i++) is_picture &= found.shape[i] > 0 && found.shape[i] <= INT_MAX;
  if (!is_picture)
    return md_fail(context, MD_ERROR_FORMAT,
                   "a picture is H x W, H x W x C or C x H x W, and its shape is [%s]",
                   md_shape_text(found.ndim, found.shape).text);
  bool is_planar = found.ndim == 3 && !md_has_channels_last(found.shape);
  out->layout = (md_band_layout){is_planar, .has_no_axis = found.ndim == 2};
  out->stored = (md_size){(int)found.shape[is_planar], (int)found.shape[is_planar + 1]};
  out->channels = found.ndim == 2 ? 1 : (int)found.shape[is_planar ? 0 : 2];
  out->dtype = found.type->dtype;
  out->is_array = true;
  return MD_OK;
}

static md_status read_array(md_context *context, md_bytes file, const md_image_info *info, md_tensor *out) {
  MD_TRY(md_check_image_pixels(context, info->stored));
  MD_TRY(md_npy_decode(context, file.data, file.size, out));
  if (out->ndim == 2) md_tensor_set_dense_shape(out, 3, (int64_t[]){1, out->shape[0], out->shape[1]});
  else if (!info->layout.is_planar) md_move_dimension(out, 2, 0);
  return MD_OK;
}

// Bytes in gray or colour are an ordinary picture.
static md_status read_picture(md_context *context, md_bytes file, md_picture *out) {
  md_image_info info = {0};
  MD_TRY(probe(context, file, &info));
  if (info.dtype != MD_UINT8 || (info.channels != 1 && info.channels != 3))
    return md_fail_array(context, info.channels, info.dtype);
  md_tensor array = {0};
  MD_TRY(read_array(context, file, &info, &array));
  md_move_dimension(&array, 0, 2);
  md_status status = md_picture_allocate(context, out, info.stored, info.channels, 8);
  if (status == MD_OK) status = md_tensor_store(context, &array, out->pixels);
  md_tensor_release(&array);
  return status;
}

static md_status write_array(md_context *context, const md_tensor *image, md_band_layout layout,
                             md_buffer **out) {
  md_tensor arranged = *image;
  if (layout.has_no_axis && image->shape[0] == 1) md_tensor_set_dense_shape(&arranged, 2, image->shape + 1);
  else if (!layout.is_planar) md_move_dimension(&arranged, 0, 2);
  return md_npy_encode(context, &arranged, out);
}

const md_picture_reader md_npy_reader = {MD_IMAGE_NPY, probe, read_picture, read_array, write_array};
