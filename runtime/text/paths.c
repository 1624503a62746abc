#include "runtime/text/paths.h"

#include "runtime/text/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static char lower_case(char c) { return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c); }

md_path md_path_format(const char *format, ...) {
  md_path path;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path.text, sizeof path.text, format, arguments);
  va_end(arguments);
  return path;
}

md_path md_path_join(const char *folder, const char *name) {
  if (!*name) return md_path_format("%s", folder);
  if (!*folder || strcmp(folder, ".") == 0 || *name == '/') return md_path_format("%s", name);
  return md_path_format("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

md_path md_path_parent(const char *path) {
  const char *base = md_path_base(path);
  if (strcmp(base, ".") == 0 || strcmp(base, "..") == 0) return md_path_join(path, "..");
  if (base == path) return md_path_format(".");
  return md_path_format("%.*s", (int)(base - path) - (base - path > 1), path);
}

md_path md_path_without_extension(const char *path) {
  const char *extension = md_path_extension(path);
  return md_path_format("%.*s", (int)(extension - path) - (*extension != '\0'), path);
}

md_path md_path_tidy(const char *path, bool fold) {
  md_path tidy = md_path_format("%s", path);
  for (char *at = tidy.text; *at; at++) {
    if (*at == '\\') *at = '/';
    else if (fold) *at = lower_case(*at);
  }
  return tidy;
}

md_path md_path_key(const char *path) { return md_path_tidy(md_path_without_extension(path).text, true); }

md_path md_path_folder_name(const char *folder) {
  md_path real;
  bool unnamed = md_is_one_of(md_path_base(folder), ". ..") && md_os_real_path(folder, real.text);
  return md_path_format("%s", md_path_base(unnamed ? real.text : folder));
}

// Copies one part of a path, with '_' for what would not stay plain text, and gives the end of the copy.
static char *copy_part(const char *part, size_t length, char *out) {
  for (size_t at = 0; at < length;) {
    uint32_t code;
    size_t size = (size_t)md_utf8_next(part + at, length - at, &code);
    bool hides = at == 0 && code == '.', trimmed = code == ' ' && at == 0;
    if (size == 0 || code < ' ' || (code >= 0x7f && code < 0xa0) || hides || trimmed) {
      *out++ = '_';
      at += size ? size : 1;
    } else {
      for (; size > 0; size--) *out++ = part[at++];
    }
  }
  return out;
}

md_path md_path_confine(const char *path) {
  md_path tidy = md_path_tidy(path, false), confined;
  char *out = confined.text;
  for (const char *part = tidy.text; *part; part += *part == '/') {
    size_t length = strcspn(part, "/");
    bool drive = part == tidy.text && length == 2 && part[1] == ':';
    if (!drive && strspn(part, ".") < length) {
      if (out > confined.text) *out++ = '/';
      out = copy_part(part, length, out);
    }
    part += length;
  }
  if (out == confined.text) *out++ = '_';
  *out = '\0';
  return confined;
}

const char *md_path_base(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *md_path_extension(const char *path) {
  const char *base = md_path_base(path), *dot = strrchr(base, '.');
  return dot && dot > base ? dot + 1 : base + strlen(base);
}

bool md_is_one_of(const char *word, const char *words) {
  while (*words) {
    size_t length = strcspn(words, " "), same = 0;
    while (same < length && lower_case(word[same]) == lower_case(words[same])) same++;
    if (same == length && !word[same]) return true;
    words += length + (words[length] == ' ');
  }
  return false;
}

bool md_is_file(const char *path) { return md_os_facts(path).kind == MD_PATH_FILE; }

bool md_is_folder(const char *path) { return md_os_facts(path).kind == MD_PATH_FOLDER; }
