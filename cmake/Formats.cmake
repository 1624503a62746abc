# moondog_formats: BMP, and WebP, GIF and TIFF where their libraries are found. A target reads them by linking it.
set(folder ${PROJECT_SOURCE_DIR}/runtime/codec/optional)
add_library(moondog_formats OBJECT EXCLUDE_FROM_ALL ${folder}/readers.c ${folder}/bmp.c)
moondog_configure(moondog_formats)

function(moondog_add_format name library)
  if(NOT TARGET ${library})
    message(STATUS "moondog will not read ${name} files: their library was not found")
    return()
  endif()
  string(TOLOWER ${name} file)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/${file}*.c)
  target_sources(moondog_formats PRIVATE ${sources})
  target_compile_definitions(moondog_formats PRIVATE MD_HAS_${name})
  target_link_libraries(moondog_formats PUBLIC ${library})
endfunction()

pkg_check_modules(WEBP QUIET IMPORTED_TARGET libwebp libwebpdemux)
pkg_check_modules(TIFF QUIET IMPORTED_TARGET libtiff-4>=4.5) # older ones report errors process-wide
find_package(GIF 5 QUIET)
moondog_add_format(WEBP PkgConfig::WEBP)
moondog_add_format(TIFF PkgConfig::TIFF)
moondog_add_format(GIF GIF::GIF)
