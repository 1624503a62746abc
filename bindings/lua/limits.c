// md.limits: reads and sets the interpreter's md_limits.
#include "bindings/lua/parts.h"

// MD_ARG_NUMBER, since MD_ARG_INTEGER holds only 32 bits.
#define LIMIT(name, doc, most)                                                                               \
  { name, MD_ARG_NUMBER, doc, MD_OPTIONAL, .lowest = 1, .highest = (most) }

static const md_parameter parameters[] = {
    LIMIT("image_pixels", "of a decoded picture", 0x1p46),
    LIMIT("tensor_bytes", "of one tensor", 0x1p46),
    LIMIT("jpeg_scans", "in one file", INT32_MAX),
    LIMIT("annotation_bytes", "of one annotation file", 0x1p46),
    LIMIT("sample_depth", "tables within tables", MD_DEEPEST_SAMPLE),
    {0},
};

static int limits(lua_State *L) {
  md_context *context = md_lua_context(L);
  md_limits *own = &context->limits;
  int64_t *const fields[] = {&own->image_pixels, &own->tensor_bytes, &own->jpeg_scans, &own->annotation_bytes,
                             &own->sample_depth};
  md_lua_arguments read = {0};
  if (lua_gettop(L) > 0) {
    MD_LUA_TRY(L, "limits", md_check_access(context, "setting a limit"));
    if (lua_gettop(L) > 1 || !md_lua_is_named(L, 1))
      md_lua_error(L, "limits: expected a table of limits by name, got %s", md_lua_describe(L, 1).text);
    md_lua_read_arguments(L, "limits", 1, parameters, &read);
  }
  lua_newtable(L);
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
    md_lua_set_integer(L, parameters[i].name, *fields[i]);
    if (read.values[i].present) *fields[i] = (int64_t)read.values[i].number;
  }
  return 1;
}

void md_lua_open_limits(lua_State *L) { luaL_setfuncs(L, (const luaL_Reg[]){{"limits", limits}, {0}}, 0); }
