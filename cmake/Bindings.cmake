# moondog_lua: the Lua binding with the Lua files compiled in. It does not link Lua, since a module must not.
# moondog_host: interpreters and all that is built on them.
pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.4)

add_executable(moondog_embed EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/cmake/embed.c)
moondog_configure(moondog_embed)
target_link_libraries(moondog_embed PRIVATE PkgConfig::LUA)

file(GLOB_RECURSE lua_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/lua
  ${PROJECT_SOURCE_DIR}/lua/moondog/*.lua ${PROJECT_SOURCE_DIR}/lua/recipes/*.lua)
if(NOT MOONDOG_REPL)
  list(FILTER lua_files EXCLUDE REGEX "^moondog/repl/")
endif()
list(TRANSFORM lua_files PREPEND ${PROJECT_SOURCE_DIR}/lua/ OUTPUT_VARIABLE lua_paths)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/embedded.c
  COMMAND moondog_embed ${PROJECT_BINARY_DIR}/embedded.c ${PROJECT_SOURCE_DIR}/lua ${lua_files}
  DEPENDS moondog_embed ${lua_paths} COMMENT "Compiling the Lua files" VERBATIM)

moondog_sources(binding_sources bindings/lua bindings/lua/*)
if(MOONDOG_DATASETS)
  list(FILTER binding_sources EXCLUDE REGEX "/without_datasets[.]c$")
else()
  list(FILTER binding_sources EXCLUDE REGEX "/(dataset|json|records)[.]c$")
endif()
add_library(moondog_lua STATIC EXCLUDE_FROM_ALL ${binding_sources} ${PROJECT_BINARY_DIR}/embedded.c)
moondog_configure(moondog_lua)
target_include_directories(moondog_lua SYSTEM PUBLIC ${LUA_INCLUDE_DIRS})
target_link_libraries(moondog_lua PUBLIC moondog_runtime)

moondog_sources(host_sources bindings/engine bindings/engine/interpreter bindings/host)
moondog_keep_small(${binding_sources} ${host_sources})
add_library(moondog_host STATIC EXCLUDE_FROM_ALL ${host_sources})
moondog_configure(moondog_host)
target_link_libraries(moondog_host PUBLIC moondog_lua PkgConfig::LUA)
