# The moondog program.
moondog_sources(program_sources bindings/cli)
add_executable(moondog_program ${program_sources})
moondog_configure(moondog_program)
set_target_properties(moondog_program PROPERTIES OUTPUT_NAME moondog)
target_link_libraries(moondog_program PRIVATE moondog_host)
include(${PROJECT_SOURCE_DIR}/cmake/Formats.cmake)
target_link_libraries(moondog_program PRIVATE moondog_formats)
if(MOONDOG_REPL)
  pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)
  target_compile_definitions(moondog_program PRIVATE MD_REPL)
  target_link_libraries(moondog_program PRIVATE PkgConfig::EDIT)
endif()

# The yardstick of the benchmarks: libjpeg-turbo alone.
add_executable(decode_floor EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/scripts/bench.d/decode_floor.c)
moondog_configure(decode_floor)
target_link_libraries(decode_floor PRIVATE JPEG::JPEG m)

# Times the GPU's kernels alone, for scripts/gpu-check.
if(MOONDOG_DATASETS)
  add_executable(gpu_kernels EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/scripts/bench.d/gpu_kernels.c)
  moondog_configure(gpu_kernels)
  target_link_libraries(gpu_kernels PRIVATE moondog_host)
endif()
