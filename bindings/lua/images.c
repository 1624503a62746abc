// Picture files and their bytes. lua/moondog/tensor/images.lua has checked the arguments.
#include "bindings/lua/parts.h"
#include "runtime/core/file.h"
#include "runtime/core/names.h"
#include "runtime/ops/decode.h"

#include <string.h>

static const char *check_path(lua_State *L, int index, const char *who) {
  size_t length;
  const char *path = luaL_checklstring(L, index, &length);
  if (strlen(path) != length) md_lua_error(L, "%s: the path has a zero byte in it", who);
  return path;
}

static md_decode_options decode_options(lua_State *L, int index) {
  md_decode_options options = {0};
  lua_getfield(L, index, "mode");
  int mode = md_name_index(md_image_mode_names, luaL_optstring(L, -1, "RGB"));
  luaL_argcheck(L, mode >= 0, index, "unknown mode");
  options.mode = (md_image_mode)mode;
  options.fast = lua_getfield(L, index, "fast") != LUA_TNIL && lua_toboolean(L, -1);
  options.lazy = (lua_getfield(L, index, "lazy") != LUA_TNIL && lua_toboolean(L, -1)) || options.fast;
  options.ignore_orientation =
      lua_getfield(L, index, "apply_exif_orientation") != LUA_TNIL && !lua_toboolean(L, -1);
  lua_pop(L, 4);
  return options;
}

static int read_image(lua_State *L) {
  const char *path = check_path(L, 1, "read_image");
  md_decode_options options = decode_options(L, 2);
  md_tensor *out = md_lua_new_tensor(L);
  MD_LUA_TRY(L, "read_image", md_image_read(md_lua_context(L), path, &options, out));
  return 1;
}

static int read_mask(lua_State *L) {
  const char *path = check_path(L, 1, "read_mask");
  md_decode_options options = decode_options(L, 2);
  md_tensor *out = md_lua_new_tensor(L);
  MD_LUA_TRY(L, "read_mask", md_mask_read(md_lua_context(L), path, &options, NULL, out));
  return 1;
}

// Copies the bytes of the string or tensor at index 1 into a new buffer.
static md_status copy_bytes(lua_State *L, md_buffer **out) {
  md_context *context = md_lua_context(L);
  const md_tensor *tensor = md_lua_to_tensor(L, 1);
  *out = md_buffer_new(context, tensor ? (size_t)md_tensor_count(tensor) : lua_rawlen(L, 1));
  if (!*out) return MD_ERROR_MEMORY;
  if (tensor) return md_tensor_store(context, tensor, (*out)->data);
  memcpy((*out)->data, lua_tostring(L, 1), (*out)->size);
  return MD_OK;
}

static md_status decode_first_argument(lua_State *L, const md_decode_options *options, md_tensor *out) {
  md_buffer *bytes;
  md_status status = copy_bytes(L, &bytes);
  if (status == MD_OK) status = md_image_decode(md_lua_context(L), bytes, options, out);
  md_buffer_release(bytes);
  return status;
}

static int decode_image(lua_State *L) {
  const md_tensor *tensor = md_lua_to_tensor(L, 1);
  if (tensor ? tensor->dtype != MD_UINT8 || tensor->ndim != 1 : lua_type(L, 1) != LUA_TSTRING)
    md_lua_error(L, "decode_image: expected a string or a uint8 tensor of one dimension, got %s",
                 md_lua_describe(L, 1).text);
  md_decode_options options = decode_options(L, 2);
  md_tensor *out = md_lua_new_tensor(L);
  MD_LUA_TRY(L, "decode_image", decode_first_argument(L, &options, out));
  return 1;
}

// Encodes into a tensor, so that the collector frees the bytes if an error follows.
static md_status encode(md_context *context, const md_tensor *image, const md_encode_options *options,
                        md_tensor *out) {
  bool is_mask = image->meta.type == MD_MASK;
  if (is_mask && options->format == MD_IMAGE_JPEG)
    return md_fail(context, MD_ERROR_ARGUMENT, "a Mask is written as PNG, which keeps its class numbers");
  md_buffer *bytes;
  MD_TRY(is_mask && options->format == MD_IMAGE_PNG ? md_mask_encode(context, image, NULL, &bytes)
                                                    : md_image_encode(context, image, options, &bytes));
  md_status status = md_tensor_over(context, bytes, MD_UINT8, 1, &(int64_t){(int64_t)bytes->size}, out);
  md_buffer_release(bytes);
  return status;
}

// Encodes the image at index 1, with the quality at index 3, and pushes the bytes as a tensor.
static const md_tensor *push_encoded(lua_State *L, const char *who, md_image_format format) {
  const md_tensor *image = md_lua_check_tensor(L, 1, who);
  md_encode_options options = {format, (int)luaL_checkinteger(L, 3)};
  md_tensor *bytes = md_lua_new_tensor(L);
  MD_LUA_TRY(L, who, encode(md_lua_context(L), image, &options, bytes));
  return bytes;
}

static int encode_image(lua_State *L) {
  md_image_format format = md_image_format_for_name(lua_pushfstring(L, ".%s", luaL_checkstring(L, 2)));
  const md_tensor *bytes = push_encoded(L, "encode_image", format);
  lua_pushlstring(L, md_tensor_bytes(bytes), (size_t)bytes->shape[0]);
  return 1;
}

static int write_image(lua_State *L) {
  const char *path = check_path(L, 2, "write_image");
  md_image_format format = md_image_format_for_name(path);
  if (format != MD_IMAGE_JPEG && format != MD_IMAGE_PNG && format != MD_IMAGE_TIFF)
    md_lua_error(L, "write_image: the path must end in .png, .jpg, .jpeg, .tif or .tiff, got %s", path);
  const md_tensor *bytes = push_encoded(L, "write_image", format);
  MD_LUA_TRY(L, "write_image",
             md_file_write(md_lua_context(L), path, md_tensor_bytes(bytes), (size_t)bytes->shape[0]));
  return 0;
}

void md_lua_open_images(lua_State *L) {
  static const luaL_Reg functions[] = {{"read_image", read_image},     {"read_mask", read_mask},
                                       {"decode_image", decode_image}, {"encode_image", encode_image},
                                       {"write_image", write_image},   {0}};
  luaL_setfuncs(L, functions, 0);
}
