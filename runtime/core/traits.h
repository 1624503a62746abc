// The types of tensors, and what each can do. Code asks for a trait, and names a type only for what is that
// type's alone. A new type is a member of md_type, just before MD_CUSTOM, and a row of MD_TYPE_TABLE. Lua has
// the table as `core.traits`.
#ifndef MD_CORE_TRAITS_H
#define MD_CORE_TRAITS_H

#include <stdbool.h>

typedef enum md_type {
  MD_TENSOR,
  MD_IMAGE,
  MD_VIDEO,
  MD_MASK,
  MD_BOXES,
  MD_KEYPOINTS,
  MD_POLYGONS,     // the vertices of all rings, V x 2
  MD_PER_INSTANCE, // one row for each object
  MD_PER_IMAGE,    // describes the whole picture, and no step changes it
  MD_DENSE_MAP,    // a quantity for each pixel, such as depth or heat
  MD_FLOW,         // [..., 2, H, W]: how far each pixel moves to the right and down
  MD_CUSTOM,       // made by md.define_type
} md_type;

typedef enum md_trait {
  MD_TRAIT_PICTURE = 1 << 0,     // holds colours, which colour steps change
  MD_TRAIT_MAP = 1 << 1,         // says something about each pixel of a picture
  MD_TRAIT_COORDINATES = 1 << 2, // holds positions on a canvas
  MD_TRAIT_DISCRETE = 1 << 3,    // holds ids, which are never blended
  MD_TRAIT_PER_OBJECT = 1 << 4,  // has a row for each object; a map only where md_has_object_rows says so
  MD_TRAIT_RAGGED = 1 << 5,      // its objects are not its first dimension, so it cannot be padded
  MD_TRAIT_PER_PICTURE = 1 << 6, // is never filtered, joined or moved
  MD_TRAIT_QUANTITY = 1 << 7,    // a map of measured values, which are neither colours nor ids
  MD_TRAIT_VECTORS = 1 << 8,     // its values turn, mirror and scale with the picture

  // A type has one of these if it has any of its parts.
  MD_TRAIT_RASTER = MD_TRAIT_PICTURE | MD_TRAIT_MAP,         // its last two dimensions are height and width
  MD_TRAIT_LABEL = MD_TRAIT_MAP | MD_TRAIT_COORDINATES,      // lies on a picture
  MD_TRAIT_SPATIAL = MD_TRAIT_RASTER | MD_TRAIT_COORDINATES, // geometric steps move it
} md_trait;

// A macro, so that the declarations of operations can take constant sets of types from it.
// clang-format off
#define MD_TYPE_TABLE(ROW, with) \
  ROW(with, MD_TENSOR,       "Tensor",        0) \
  ROW(with, MD_IMAGE,        "Image",         MD_TRAIT_PICTURE) \
  ROW(with, MD_VIDEO,        "Video",         MD_TRAIT_PICTURE) \
  ROW(with, MD_MASK,         "Mask",          MD_TRAIT_MAP | MD_TRAIT_DISCRETE | MD_TRAIT_PER_OBJECT) \
  ROW(with, MD_BOXES,        "BoundingBoxes", MD_TRAIT_COORDINATES | MD_TRAIT_PER_OBJECT) \
  ROW(with, MD_KEYPOINTS,    "KeyPoints",     MD_TRAIT_COORDINATES | MD_TRAIT_PER_OBJECT) \
  ROW(with, MD_POLYGONS,     "Polygons",      MD_TRAIT_COORDINATES | MD_TRAIT_PER_OBJECT | MD_TRAIT_RAGGED) \
  ROW(with, MD_PER_INSTANCE, "PerInstance",   MD_TRAIT_PER_OBJECT) \
  ROW(with, MD_PER_IMAGE,    "PerImage",      MD_TRAIT_PER_PICTURE) \
  ROW(with, MD_DENSE_MAP,    "DenseMap",      MD_TRAIT_MAP | MD_TRAIT_QUANTITY) \
  ROW(with, MD_FLOW,         "OpticalFlow",   MD_TRAIT_MAP | MD_TRAIT_QUANTITY | MD_TRAIT_VECTORS)
// clang-format on

// Sets of md_type.
#define MD_TYPE_BIT(type) (1U << (type))
#define MD_TYPE_BIT_IF(wanted, type, name, traits) | ((traits) & (wanted) ? MD_TYPE_BIT(type) : 0U)
#define MD_TYPES_WITH(trait) (0U MD_TYPE_TABLE(MD_TYPE_BIT_IF, trait))

// Indexed by md_type, less MD_CUSTOM. Ends with NULL.
extern const char *const md_type_names[];

static inline bool md_type_has(md_type type, md_trait trait) { return MD_TYPES_WITH(trait) >> type & 1U; }

#endif
