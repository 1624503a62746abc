# How all of moondog's C is compiled.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Gives `target` the project's language level, warnings and sanitizers.
function(moondog_configure target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE MD_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wshadow -Wvla -Wno-missing-field-initializers
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
    $<$<BOOL:${MOONDOG_WERROR}>:-Werror>
    $<$<CONFIG:>:-O2> # within a project that chose no build type
    -ffp-contract=off # every CPU level must round alike
    -fno-math-errno -ffunction-sections -fdata-sections)
  if(MOONDOG_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${MOONDOG_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
    target_link_options(${target} PUBLIC -fsanitize=${MOONDOG_SANITIZE})
  endif()
endfunction()

# For sources with no loop over pixels, which -O3 makes larger and no faster.
function(moondog_keep_small)
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
endfunction()

# Sets `variable` to the C files of the given folders of the project.
function(moondog_sources variable)
  list(TRANSFORM ARGN REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/\\1/*.c")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()
