// Reads YAML, and so also JSON, into a value.
#ifndef MD_DATA_RECORDS_YAML_VALUE_H
#define MD_DATA_RECORDS_YAML_VALUE_H

#include "runtime/core/value.h"
#include "runtime/text/text.h"

// Null becomes false, so that a list keeps its length and a mapping its key. Keys are text, and tags such as
// !!python/tuple are passed over. `out` must be nil, and the caller releases it also after a failure.
md_status md_yaml_to_value(md_context *context, const char *name, md_span text, md_value *out);

#endif
