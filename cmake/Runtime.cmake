# moondog_runtime: all that needs no Lua.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)

moondog_sources(kernel_sources runtime/kernels/*)
list(FILTER kernel_sources EXCLUDE REGEX "/(avx2|avx512|neon)[.]c$")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  file(GLOB vector_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/kernels/*/avx2.c)
  set_source_files_properties(${vector_sources} PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma;-mbmi2;-mf16c")
  file(GLOB wide_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/kernels/*/avx512.c)
  set_source_files_properties(${wide_sources} PROPERTIES COMPILE_OPTIONS "-mavx512bw;-mavx512dq;-mavx512vl;-mavx512vbmi")
  list(APPEND vector_sources ${wide_sources})
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  file(GLOB vector_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/kernels/*/neon.c)
endif()
# Lets the compiler vectorise loops that clamp. No value changes.
set_property(SOURCE ${kernel_sources} ${vector_sources} APPEND PROPERTY COMPILE_OPTIONS -fno-trapping-math)
moondog_sources(runtime_sources
  runtime/os runtime/core runtime/math runtime/codec runtime/codec/jpeg runtime/codec/png runtime/geometry
  runtime/plan runtime/plan/steps/* runtime/ops runtime/ops/* runtime/device runtime/draw runtime/sample)
moondog_sources(describing_sources runtime/ops runtime/ops/* runtime/device)
moondog_keep_small(${describing_sources})

# Every build has strings, numbers and paths. JSON needs yajl, so it comes with the data sets.
moondog_sources(text_sources runtime/text)
moondog_keep_small(${text_sources})
file(GLOB json_sources ${PROJECT_SOURCE_DIR}/runtime/text/json*.c)
list(REMOVE_ITEM text_sources ${json_sources})

add_library(moondog_runtime STATIC EXCLUDE_FROM_ALL ${text_sources} ${runtime_sources} ${kernel_sources} ${vector_sources})
moondog_configure(moondog_runtime)
target_link_libraries(moondog_runtime PUBLIC JPEG::JPEG PNG::PNG Threads::Threads m ${CMAKE_DL_LIBS})

include(GNUInstallDirs)
file(RELATIVE_PATH library_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(${PROJECT_SOURCE_DIR}/runtime/device/library.c PROPERTIES
  COMPILE_DEFINITIONS MD_LIBRARY_FROM_PROGRAM="${library_from_program}")
