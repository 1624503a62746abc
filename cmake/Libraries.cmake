# What others link: moondog::moondog (shared), moondog::static, and the Lua module.

# Sorts all that `targets` link into the project's own archives and the system's libraries.
function(moondog_dependencies targets own_variable system_variable)
  set(own "")
  set(system "")
  set(pending ${targets})
  while(pending)
    list(POP_FRONT pending item)
    if(NOT item MATCHES "^moondog_")
      list(APPEND system ${item})
    elseif(NOT item IN_LIST own)
      list(APPEND own ${item})
      get_target_property(linked ${item} LINK_LIBRARIES)
      if(linked)
        list(APPEND pending ${linked})
      endif()
    endif()
  endwhile()
  list(REMOVE_DUPLICATES system)
  set(${own_variable} ${own} PARENT_SCOPE)
  set(${system_variable} ${system} PARENT_SCOPE)
endfunction()

set(moondog_roots moondog_host)
if(SKBUILD_PROJECT_NAME STREQUAL "moondog")
  list(APPEND moondog_roots moondog_formats) # Python's Loader reads all that the program does
endif()
moondog_dependencies("${moondog_roots}" moondog_own moondog_system)
list(TRANSFORM moondog_own REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE moondog_archives)
list(TRANSFORM moondog_archives REPLACE "FILE:moondog_formats" "OBJECTS:moondog_formats")

# One object with all of moondog, in which only the public names are global. So the static library cannot
# clash with a host's names any more than the shared one can.
set(moondog_object ${PROJECT_BINARY_DIR}/moondog.o)
add_custom_command(OUTPUT ${moondog_object}
  COMMAND ${CMAKE_LINKER} -r --unique -o ${moondog_object} --whole-archive ${moondog_archives}
  COMMAND ${CMAKE_OBJCOPY} --wildcard -G "mdog_*" -G "luaopen_moondog*" ${moondog_object}
  DEPENDS ${moondog_own} COMMENT "Joining the library's objects" COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(moondog_object DEPENDS ${moondog_object})

# Makes a library of that object, which exports the names that `exported` matches.
function(moondog_add_library target kind exported)
  add_library(${target} ${kind} ${moondog_object} ${ARGN})
  add_dependencies(${target} moondog_object)
  moondog_configure(${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME moondog LINKER_LANGUAGE C)
  if(NOT kind STREQUAL "STATIC")
    set(script ${PROJECT_BINARY_DIR}/${target}.map)
    file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${exported}; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${script},--gc-sections,--as-needed)
  endif()
endfunction()

# A folder with nothing but the public header.
set(moondog_include ${PROJECT_BINARY_DIR}/include)
configure_file(${PROJECT_SOURCE_DIR}/bindings/host/moondog.h ${moondog_include}/moondog.h COPYONLY)

if(MOONDOG_LIBRARIES)
  moondog_add_library(moondog_shared SHARED "mdog_*; luaopen_moondog*")
  set_target_properties(moondog_shared PROPERTIES
    EXPORT_NAME moondog VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  target_link_libraries(moondog_shared PRIVATE ${moondog_system})
  if(NOT MOONDOG_SANITIZE) # whose functions come from the program
    target_link_options(moondog_shared PRIVATE LINKER:--no-undefined)
  endif()
  add_library(moondog::moondog ALIAS moondog_shared)

  moondog_add_library(moondog_static STATIC "")
  set_target_properties(moondog_static PROPERTIES EXPORT_NAME static)
  list(TRANSFORM moondog_system REPLACE ".+" "$<BUILD_INTERFACE:\\0>" OUTPUT_VARIABLE in_this_build)
  target_link_libraries(moondog_static PRIVATE ${in_this_build})
  add_library(moondog::static ALIAS moondog_static)

  foreach(library moondog_shared moondog_static)
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${moondog_include}>)
  endforeach()
endif()

if(MOONDOG_LUA_MODULE)
  # It takes Lua from the program that loads it: linking liblua would bring a second one.
  moondog_add_library(moondog_module MODULE "luaopen_moondog*")
  set_target_properties(moondog_module PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lua)
  set(without_lua ${moondog_system})
  list(REMOVE_ITEM without_lua PkgConfig::LUA)
  target_link_libraries(moondog_module PRIVATE ${without_lua})
endif()
