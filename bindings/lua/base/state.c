#include "bindings/lua/base/state.h"

#include "runtime/core/numbers.h"

static const char state_key = 0;

static void release_state(void *state) { md_context_release(&((md_lua *)state)->context); }

md_lua *md_lua_state(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &state_key);
  md_lua *state = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return state;
}

md_lua *md_lua_attach(lua_State *L, md_heap *heap) {
  md_lua *state = md_lua_state(L);
  if (state) return state;
  md_lua_open_owners(L);
  state = md_lua_new_owner(L, sizeof *state, release_state);
  md_lua_give_finalizer(L);
  if (heap) md_context_init_on(&state->context, heap);
  else if (md_context_init(&state->context, NULL) != MD_OK) luaL_error(L, "%s", state->context.message);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &state_key);
  return state;
}

// A step of the incremental collector tends to be a whole cycle, so it has to be rare. A minor (generational)
// collection is cheap enough to run for each picture, whose memory is then reused while still in the cache.
enum { INCREMENTAL_PACE = 2 << 20, GENERATIONAL_PACE = 256 << 10, SWEEP_BYTES = 8 << 20 };

void md_lua_pace_collector(lua_State *L) {
  md_lua *state = md_lua_state(L);
  size_t live = state->context.heap ? md_heap_live(state->context.heap) : 0;
  if (live < state->live_when_paced) state->live_when_paced = live;
  size_t grown = live - state->live_when_paced;
  if (grown <= (state->is_generational ? GENERATIONAL_PACE : INCREMENTAL_PACE) ||
      lua_gc(L, LUA_GCISRUNNING) <= 0)
    return;

  lua_gc(L, LUA_GCSTEP, (int)MD_MIN(grown >> 10, (size_t)1 << 20));
  // Minor collections never free handles in the old generation, so run a full one when the heap has grown.
  if (md_heap_live(state->context.heap) > state->live_when_swept + state->live_when_swept / 2 + SWEEP_BYTES) {
    lua_gc(L, LUA_GCCOLLECT);
    state->live_when_swept = SIZE_MAX;
  }
  state->live_when_paced = md_heap_live(state->context.heap);
  state->live_when_swept = MD_MIN(state->live_when_swept, state->live_when_paced);
}
