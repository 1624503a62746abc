# Each tests/fuzz/NAME_fuzz.c is a libFuzzer program, fuzz/NAME. scripts/fuzz builds and runs them.
if(NOT CMAKE_C_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "MOONDOG_FUZZ needs clang, for libFuzzer")
endif()

# Coverage steers the search, so only code that reads input reports any.
moondog_sources(parser_sources runtime/codec runtime/codec/* runtime/data runtime/data/* runtime/text bindings/engine/runs)
set_property(SOURCE ${parser_sources} APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link -O1)

file(GLOB fuzzers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/fuzz/*_fuzz.c)
foreach(source ${fuzzers})
  get_filename_component(target ${source} NAME_WE)
  string(REGEX REPLACE "_fuzz$" "" name ${target})
  add_executable(${target} EXCLUDE_FROM_ALL ${source})
  moondog_configure(${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  target_compile_options(${target} PRIVATE -fsanitize=fuzzer -O1)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${target} PRIVATE moondog_data moondog_formats)
endforeach()
target_link_libraries(records_fuzz PRIVATE moondog_host)
target_sources(manifest_fuzz PRIVATE
  ${PROJECT_SOURCE_DIR}/bindings/engine/runs/header.c ${PROJECT_SOURCE_DIR}/bindings/engine/runs/manifest.c)
