// What a tensor stands for: its type, and the facts that go with that type.
#ifndef MD_CORE_META_H
#define MD_CORE_META_H

#include "runtime/core/buffer.h"
#include "runtime/core/traits.h"

typedef enum md_box_format { MD_XYXY, MD_XYWH, MD_CXCYWH, MD_XYWHR, MD_CXCYWHR, MD_XYXYXYXY } md_box_format;
typedef enum md_clamping { MD_CLAMP_SOFT, MD_CLAMP_HARD, MD_CLAMP_NONE } md_clamping;
// What an upright box is taken to hold when it turns: all of itself, or the ellipse within it.
typedef enum md_box_outline { MD_OUTLINE_BOX, MD_OUTLINE_ELLIPSE } md_box_outline;

// Indexed by the enums above; each ends with NULL.
extern const char *const md_box_format_names[];
extern const char *const md_clamping_names[];
extern const char *const md_box_outline_names[];

typedef struct md_size {
  int height;
  int width;
} md_size;

typedef enum md_range_kind {
  MD_RANGE_UNKNOWN,    // integers span their dtype, and floats have to be looked at
  MD_RANGE_BOUNDED,    // the same, but `black` and `white` bound the values, whatever those mean
  MD_RANGE_UNSTATED,   // measurements from a file, which have no black and white until a user states them
  MD_RANGE_KNOWN,      // one black and one white for all channels
  MD_RANGE_NORMALIZED, // where Normalize has put them, which is for a model and so is not scaled back
} md_range_kind;

#define MD_RANGE_CHANNELS 4

// What a picture's values mean. range.h has the rules.
typedef struct md_range {
  md_range_kind kind;
  uint8_t count; // of blacks and whites: one for all channels, one for each, or none
  bool alpha;    // the last channel is opacity
  bool is_moved; // MD_RANGE_BOUNDED: sums and factors took a stated black and white to these bounds
  float black[MD_RANGE_CHANNELS];
  float white[MD_RANGE_CHANNELS];
} md_range;

typedef struct md_meta {
  md_type type;
  md_size canvas;         // boxes, key points and polygons
  md_box_format format;   // boxes
  md_clamping clamping;   // boxes
  bool semantic;          // masks: the planes are class maps, not objects
  bool mirrored;          // masks: flipped an odd number of times
  bool partly_mirrored;   // masks: pasted together from mirrored and unmirrored ones
  bool loose;             // boxes: a turn or a warp has left them larger than their objects
  bool sparse;            // dense maps and flow: it has holes or hard edges, so it is never blended
  md_box_outline outline; // boxes
  md_type stands_for;     // a plain tensor: the type that T.ToPureTensor or padding took off it
  // Shared and never changed; may be NULL. Key points: int32 pairs of joints, from 0, that swap in a flip.
  // Polygons: where each object and ring starts. Boxes: their histories. A custom type: its name, with a NUL.
  md_buffer *detail;
  md_range range; // pictures, and plain tensors
} md_meta;

// Replaces `*target`, releasing what it held.
void md_meta_assign(md_meta *target, const md_meta *source);
const char *md_meta_type_name(const md_meta *meta);

// Whether each value of a result has to be one of the input's.
static inline bool md_is_never_blended(const md_meta *meta) {
  return md_type_has(meta->type, MD_TRAIT_DISCRETE) || meta->sparse;
}

static inline int md_box_columns(md_box_format format) {
  return format == MD_XYXYXYXY ? 8 : format >= MD_XYWHR ? 5 : 4;
}

#endif
