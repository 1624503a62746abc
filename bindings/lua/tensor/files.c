// md.load and md.save.
#include "bindings/lua/tensor/families.h"
#include "runtime/codec/npy.h"
#include "runtime/core/file.h"

enum { HEADER_ROOM = 1 << 20 };

static const md_parameter path_parameters[] = {{"path", MD_ARG_TEXT, "a .npy file"}, {0}};

static md_status read_npy(md_context *context, const char *path, md_tensor *out) {
  int64_t limit = context->limits.tensor_bytes;
  md_buffer *file;
  MD_TRY(md_file_read(context, path, limit < INT64_MAX - HEADER_ROOM ? limit + HEADER_ROOM : limit, &file));
  md_status status = md_npy_decode(context, file->data, file->size, out);
  md_buffer_release(file);
  return status == MD_OK ? MD_OK : md_fail(context, status, "%s: %s", path, context->message);
}

static md_status write_npy(md_context *context, const md_tensor *tensor, const char *path) {
  md_buffer *file;
  MD_TRY(md_npy_encode(context, tensor, &file));
  md_status status = md_file_write(context, path, file->data, file->size);
  md_buffer_release(file);
  return status;
}

static int load(lua_State *L) {
  md_lua_arguments read;
  md_lua_read_arguments(L, "load", 1, path_parameters, &read);
  md_tensor *out = md_lua_new_tensor(L);
  MD_LUA_TRY(L, "load", read_npy(md_lua_context(L), read.values[0].text, out));
  return 1;
}

static int save(lua_State *L) {
  const md_tensor *tensor = md_lua_check_tensor(L, 1, "save");
  md_lua_arguments read;
  md_lua_read_arguments(L, "save", 2, path_parameters, &read);
  MD_LUA_TRY(L, "save", write_npy(md_lua_context(L), tensor, read.values[0].text));
  return 0;
}

void md_lua_open_tensor_files(lua_State *L) {
  luaL_setfuncs(L, (const luaL_Reg[]){{"load", load}, {"save", save}, {0}}, 0);
}
