// A build tool. `embed OUTPUT FOLDER FILE...` compiles Lua files, named relative to FOLDER, into one C file.
#include <lauxlib.h>
#include <lua.h>
#include <stdio.h>
#include <string.h>

static int write_bytes(lua_State *L, const void *bytes, size_t size, void *output) {
  (void)L;
  for (size_t i = 0; i < size; i++)
    fprintf(output, i % 32 == 31 ? "%d,\n" : "%d,", ((const unsigned char *)bytes)[i]);
  return fputc('\n', output) == EOF;
}

static void compile(lua_State *L, const char *folder, const char *file) {
  FILE *input = fopen(lua_pushfstring(L, "%s/%s", folder, file), "rb");
  if (!input) {
    luaL_error(L, "cannot read %s", file);
    return;
  }
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  for (size_t got; (got = fread(luaL_prepbuffer(&text), 1, LUAL_BUFFERSIZE, input)) > 0;)
    luaL_addsize(&text, got);
  fclose(input);
  luaL_pushresult(&text);
  size_t size;
  const char *source = lua_tolstring(L, -1, &size);
  if (luaL_loadbufferx(L, source, size, lua_pushfstring(L, "=%s", file), "t") != LUA_OK) lua_error(L);
}

static int embed(lua_State *L) {
  char **arguments = lua_touserdata(L, 1);
  FILE *output = lua_touserdata(L, 2);
  char **files = arguments + 3;
  fputs("#include \"bindings/lua/base/modules.h\"\n", output);
  for (int i = 0; files[i]; i++, lua_settop(L, 2)) {
    compile(L, arguments[2], files[i]);
    fprintf(output, "static const unsigned char code%d[] = {\n", i);
    lua_dump(L, write_bytes, output, 0);
    fputs("};\n", output);
  }
  fputs("const md_embedded md_embedded_files[] = {\n", output);
  for (int i = 0; files[i]; i++, lua_settop(L, 2)) {
    const char *name =
        luaL_gsub(L, luaL_gsub(L, luaL_gsub(L, files[i], "/init.lua", ""), ".lua", ""), "/", ".");
    fprintf(output, "{\"%s\", code%d, sizeof code%d},\n", name, i, i);
  }
  fputs("{0}};\n", output);
  return 0;
}

int main(int count, char **arguments) {
  FILE *output = count >= 3 ? fopen(arguments[1], "w") : NULL;
  if (!output) {
    fputs("usage: embed OUTPUT FOLDER FILE..., with an OUTPUT that can be written\n", stderr);
    return 2;
  }
  lua_State *L = luaL_newstate();
  lua_pushcfunction(L, embed);
  lua_pushlightuserdata(L, arguments);
  lua_pushlightuserdata(L, output);
  int failed = lua_pcall(L, 2, 0, 0) != LUA_OK;
  if (failed) fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_close(L);
  failed |= fclose(output) != 0;
  if (failed) remove(arguments[1]);
  return failed;
}
