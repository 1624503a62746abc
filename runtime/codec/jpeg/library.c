#include "runtime/codec/jpeg/library.h"

#include "runtime/codec/jpeg/session.h"
#include "runtime/os/segments.h"
#include "runtime/os/threads.h"

#include <string.h>

// Versions 2.0 to 3.2. A patch number of 80 or more is a preview of the next version. To admit another,
// compare its jpegint.h with the structs in scan.c, and run scripts/test-libjpeg with it.
#define HAS_KNOWN_STRUCTS(version) ((version) >= 2000000 && (version) < 3002080)

#if !HAS_KNOWN_STRUCTS(LIBJPEG_TURBO_VERSION_NUMBER)
#pragma message "the fast JPEG path is off: it has not been checked with this version of libjpeg-turbo"
#endif

static md_jpeg_library library = {"libjpeg of an unknown version"};

// No function of libjpeg gives its version. libjpeg-turbo keeps it for tools to find, as a string among its
// constants, where its error messages are too. In a static link our own copy of `label` is there as well.
static void identify(void) {
  static const char label[] = "libjpeg-turbo version ";
  struct jpeg_error_mgr errors;
  const char *at;
  size_t size = md_loaded_segment(jpeg_std_error(&errors)->jpeg_message_table[0], &at);
  for (const char *end = at + size; (at = memmem(at, (size_t)(end - at), label, strlen(label)));) {
    at += strlen(label);
    unsigned major, minor, patch;
    // NOLINTNEXTLINE(cert-err34-c): three digits cannot overflow
    if (sscanf(at, "%3u.%3u.%3u", &major, &minor, &patch) != 3) continue;
    unsigned version = (major * 1000 + minor) * 1000 + patch;
    snprintf(library.name, sizeof library.name, "libjpeg-turbo %u.%u.%u", major, minor, patch);
    library.has_lossless = major >= 3;
    library.has_fast_path = HAS_KNOWN_STRUCTS(version) && HAS_KNOWN_STRUCTS(LIBJPEG_TURBO_VERSION_NUMBER);
    return;
  }
}

const md_jpeg_library *md_jpeg_loaded_library(void) {
  static atomic_bool identified;
  md_once(&identified, identify);
  return &library;
}
