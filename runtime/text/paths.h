// File names as fixed-size values, so that building one allocates nothing.
#ifndef MD_TEXT_PATHS_H
#define MD_TEXT_PATHS_H

#include "runtime/core/status.h"
#include "runtime/os/files.h"

#include <stdbool.h>
#include <stddef.h>

// Use as md_path_join(a, b).text within one statement. A path that does not fit is left one byte longer than
// the system takes, so that it fails where it is used and never names another file.
typedef struct md_path {
  char text[MD_PATH_MAX + 1];
} md_path;

md_path md_path_format(const char *format, ...) MD_PRINTF(1);
// Either may be "". An absolute `name` stands alone.
md_path md_path_join(const char *folder, const char *name);
// "." for a bare name.
md_path md_path_parent(const char *path);
md_path md_path_without_extension(const char *path);
// With '/' for each backslash, and ASCII letters in lower case if `fold`.
md_path md_path_tidy(const char *path, bool fold);
// What a picture and its label files have in common: the path without its extension, tidied and folded.
md_path md_path_key(const char *path);
// The folder's own name, also where it was given as "." or "..".
md_path md_path_folder_name(const char *folder);
// Makes an untrusted name safe to write under a folder. The result is relative, has no drive or "..", and has
// '_' for control characters, invalid UTF-8 and the dot of a hidden name.
md_path md_path_confine(const char *path);

const char *md_path_base(const char *path);
// What follows the last '.' of the last part, or "".
const char *md_path_extension(const char *path);

// `words` is a list with spaces between. Letter case is ignored.
bool md_is_one_of(const char *word, const char *words);
static inline bool md_path_has_extension(const char *path, const char *extensions) {
  return md_is_one_of(md_path_extension(path), extensions);
}

bool md_is_file(const char *path);
bool md_is_folder(const char *path);

#endif
