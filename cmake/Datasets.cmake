# moondog_data: the readers and writers of data sets. All that links the Lua binding gets them, and MD_DATASETS.
pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET yajl>=2)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
find_library(CSV_LIBRARY csv REQUIRED) # libcsv has no file for pkg-config

moondog_sources(data_sources runtime/data runtime/data/*)
list(APPEND data_sources ${json_sources})
add_library(moondog_data STATIC EXCLUDE_FROM_ALL ${data_sources})
moondog_configure(moondog_data)
target_compile_definitions(moondog_data PUBLIC MD_DATASETS)
target_link_libraries(moondog_data
  PUBLIC moondog_runtime PRIVATE PkgConfig::YAJL PkgConfig::EXPAT PkgConfig::YAML PkgConfig::ARCHIVE ${CSV_LIBRARY})
target_link_libraries(moondog_lua PUBLIC moondog_data)

# Workers, the loader and runs.
moondog_sources(job_sources bindings/engine/loader bindings/engine/runs)
target_sources(moondog_host PRIVATE ${job_sources})
moondog_keep_small(${data_sources} ${job_sources})
