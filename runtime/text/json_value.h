// Converts between JSON and md_value.
#ifndef MD_TEXT_JSON_VALUE_H
#define MD_TEXT_JSON_VALUE_H

#include "runtime/core/value.h"
#include "runtime/text/json.h"

// Numbers read back exactly, and as the same kind. Those that are not finite become null, as do tensors. Keys
// that are no strings become strings.
void md_json_add_value(md_string *json, const md_value *value);
// With the fewest digits that read back as `value`; null if it is not finite.
void md_json_add_double(md_string *json, double value);

// Both fill `out`, which is nil, and which the caller must release also after a failure. Null leaves an
// object's member out, and is false in a list, which so keeps its length.
md_status md_json_to_value(md_context *context, const md_json *json, md_value *out);
md_status md_json_parse_value(md_context *context, const char *name, md_span text, md_value *out);

#endif
