// The files under lua/, compiled to bytecode by cmake/embed.c. Parsing them would take most of a start-up.
#ifndef MD_LUA_EMBEDDED_H
#define MD_LUA_EMBEDDED_H

#include <stddef.h>

// The chunk names of the library's own modules start with this.
#define MD_LIBRARY_CHUNK "=moondog/"

typedef struct md_embedded {
  const char *name; // as `require` would have it: "moondog.sample", "recipes.yolo"
  const unsigned char *code;
  size_t size;
} md_embedded;

// Ends with a nameless one.
extern const md_embedded md_embedded_files[];
const md_embedded *md_find_embedded(const char *name);

#endif
