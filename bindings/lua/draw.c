// `core.draw`: the drawing primitives of lua/moondog/show/. The first argument of each is a panel, { sheet,
// x, y, width, height }: a rectangle of a uint8 3 x H x W tensor.
#include "bindings/lua/parts.h"
#include "runtime/core/numbers.h"
#include "runtime/draw/rasters.h"
#include "runtime/draw/text.h"
#include "runtime/os/process.h"

#include <math.h>

enum { MOST_COLORS = 64, LARGEST_TEXT_SCALE = 16 };

// Any number, even NaN, becomes a coordinate that cannot overflow.
static int check_coordinate(lua_State *L, int index) {
  return (int)fmin(fmax(floor(luaL_checknumber(L, index)), -MD_MAX_SIDE), MD_MAX_SIDE);
}

static md_rect check_rect(lua_State *L, int index) {
  return (md_rect){check_coordinate(L, index), check_coordinate(L, index + 1), check_coordinate(L, index + 2),
                   check_coordinate(L, index + 3)};
}

static md_point check_point(lua_State *L, int index) {
  return (md_point){luaL_checknumber(L, index), luaL_checknumber(L, index + 1)};
}

static md_ink check_ink(lua_State *L, int index) {
  return (md_ink){(uint32_t)luaL_checkinteger(L, index), luaL_optnumber(L, index + 1, 1)};
}

static md_canvas check_panel(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  for (int i = 1; i <= 5; i++) lua_rawgeti(L, 1, i);
  md_canvas canvas;
  MD_LUA_TRY(L, "show",
             md_canvas_of(md_lua_context(L), md_lua_check_tensor(L, -5, "show"), check_rect(L, -4), &canvas));
  lua_pop(L, 5);
  return canvas;
}

// (panel, x, y, width, height, color, opacity)
static int rect(lua_State *L) {
  md_canvas canvas = check_panel(L);
  md_draw_rect(&canvas, check_rect(L, 2), check_ink(L, 6));
  return 0;
}

// (panel, x, y, x, y, width, color, opacity)
static int line(lua_State *L) {
  md_canvas canvas = check_panel(L);
  MD_LUA_TRY(L, "show",
             md_draw_line(md_lua_context(L), &canvas, check_point(L, 2), check_point(L, 4),
                          luaL_checknumber(L, 6), check_ink(L, 7)));
  return 0;
}

// (panel, { { x, y }, ... }, color, opacity)
static int area(lua_State *L) {
  md_ink ink = check_ink(L, 3);
  luaL_checktype(L, 2, LUA_TTABLE);
  int count = (int)lua_rawlen(L, 2);
  md_point *vertices = lua_newuserdatauv(L, (size_t)count * sizeof *vertices, 0);
  for (int i = 0; i < count; i++) {
    lua_rawgeti(L, 2, i + 1);
    lua_geti(L, -1, 1);
    lua_geti(L, -2, 2);
    vertices[i] = check_point(L, -2);
    lua_pop(L, 3);
  }
  md_canvas canvas = check_panel(L);
  MD_LUA_TRY(L, "show", md_draw_area(md_lua_context(L), &canvas, (md_ring){vertices, count}, ink));
  return 0;
}

// (panel or nil, x, y, text, scale, color) -> the text's width. With nil it only measures.
static int text(lua_State *L) {
  md_canvas canvas = lua_isnil(L, 1) ? (md_canvas){0} : check_panel(L);
  int scale = check_coordinate(L, 5);
  lua_pushinteger(L, md_draw_text(canvas.data ? &canvas : NULL, check_coordinate(L, 2),
                                  check_coordinate(L, 3), luaL_checkstring(L, 4),
                                  MD_CLAMP(scale, 1, LARGEST_TEXT_SCALE), check_ink(L, 6)));
  return 1;
}

// (panel, picture) -> a phrase for the value range that was guessed in order to display it.
static int picture(lua_State *L) {
  md_canvas canvas = check_panel(L);
  const char *guess = "";
  MD_LUA_TRY(L, "show",
             md_draw_picture(md_lua_context(L), &canvas, md_lua_check_tensor(L, 2, "show"), &guess));
  lua_pushstring(L, guess);
  return 1;
}

// (panel, mask, colors, tint) -> a list of { value, x, y }: where to put the label of each value in the mask.
static int mask(lua_State *L) {
  uint32_t colors[MOST_COLORS];
  lua_Integer count = luaL_len(L, 3);
  luaL_argcheck(L, count >= 1 && count <= MOST_COLORS, 3, "too few or too many colours");
  for (int i = 0; i < count; i++) {
    lua_geti(L, 3, i + 1);
    colors[i] = (uint32_t)lua_tointeger(L, -1);
    lua_pop(L, 1);
  }
  double tint = luaL_checknumber(L, 4);
  md_canvas canvas = check_panel(L);
  md_mask_spot spots[MD_VOID_CLASS] = {0};
  MD_LUA_TRY(L, "show",
             md_draw_mask(md_lua_context(L), &canvas, md_lua_check_tensor(L, 2, "show"), colors, (int)count,
                          tint, spots));
  lua_newtable(L);
  for (int value = 0, found = 0; value < MD_VOID_CLASS; value++) {
    if (spots[value].length == 0) continue;
    md_lua_push_integers(L, 3, (int64_t[]){value, spots[value].x, spots[value].y});
    lua_rawseti(L, -2, ++found);
  }
  return 1;
}

// () -> the columns and rows of standard output (0 where unknown), or nothing if it is not a terminal.
static int terminal_size(lua_State *L) {
  MD_LUA_TRY(L, "show", md_check_access(md_lua_context(L), "the terminal"));
  int columns, rows;
  if (!md_os_terminal_size(&columns, &rows)) return 0;
  lua_pushinteger(L, columns);
  lua_pushinteger(L, rows);
  return 2;
}

void md_lua_open_draw(lua_State *L) {
  static const luaL_Reg functions[] = {{"rect", rect},
                                       {"line", line},
                                       {"area", area},
                                       {"text", text},
                                       {"picture", picture},
                                       {"mask", mask},
                                       {"terminal_size", terminal_size},
                                       {0}};
  luaL_newlib(L, functions);
  md_lua_set_integer(L, "text_height", MD_TEXT_HEIGHT);
  lua_setfield(L, -2, "draw");
}
