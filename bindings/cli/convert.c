// moondog convert: the host of lua/moondog/convert, for a file that Albumentations saved.
#include "bindings/cli/commands.h"
#include "bindings/cli/options.h"
#include "bindings/engine/interpreter/interpreter.h"
#include "bindings/lua/values.h"
#include "runtime/core/file.h"

#include <stdio.h>

typedef struct conversion {
  const char *input, *output;
  bool overwrite;
} conversion;

static int convert(lua_State *L) {
  const conversion *c = lua_touserdata(L, 1);
  md_lua_require(L, "moondog.convert");
  lua_getfield(L, -1, "saved");
  lua_pushstring(L, c->input);
  lua_call(L, 1, 2);
  for (int i = 1; lua_geti(L, -1, i) == LUA_TSTRING; i++) {
    md_print_message("moondog convert: warning: ", lua_tostring(L, -1));
    lua_pop(L, 1);
  }
  lua_pop(L, 2);
  size_t size;
  const char *source = lua_tolstring(L, -1, &size);
  if (c->output) MD_LUA_TRY(L, NULL, md_file_write(md_lua_context(L), c->output, source, size));
  else fputs(source, stdout);
  return 0;
}

int md_convert_command(int count, char **words) {
  conversion c = {0};
  const md_option options[] = {
      {"FILE", MD_OPTION_TEXT, &c.input, .doc = "what A.save wrote, in JSON or YAML", .required = true},
      {"--output", MD_OPTION_TEXT, &c.output, "FILE.lua", "the recipe to write (the standard output)", 'o'},
      {"--overwrite", MD_OPTION_FLAG, &c.overwrite, .doc = "replace that file if it exists"},
      {0},
  };
  int exit_status;
  if (!md_parse_options(count, words, "Makes a Lua recipe of a pipeline that Albumentations saved.", options,
                        &exit_status))
    return exit_status;
  md_path_facts target = c.output ? md_os_facts(c.output) : (md_path_facts){.kind = MD_PATH_MISSING};
  if (target.kind == MD_PATH_FILE && md_os_same_file(target, md_os_facts(c.input)))
    return md_usage_error(words[0], "%s is the input, which is never written to", c.output);
  if (target.kind == MD_PATH_FILE && !c.overwrite)
    return md_usage_error(words[0], "%s exists. Add --overwrite to replace it", c.output);

  md_interpreter interpreter;
  if (md_interpreter_open(&interpreter, NULL) != MD_OK) return md_complain(words[0], "not enough memory");
  exit_status = MD_EXIT_OK;
  if (md_interpreter_run(&interpreter, convert, &c) != MD_OK)
    exit_status = md_complain(words[0], lua_tostring(interpreter.L, -2));
  md_interpreter_close(&interpreter);
  return exit_status;
}
