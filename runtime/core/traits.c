#include "runtime/core/traits.h"

#define NAME(unused, type, name, traits) [type] = (name),
const char *const md_type_names[MD_CUSTOM + 1] = {MD_TYPE_TABLE(NAME, 0)};
