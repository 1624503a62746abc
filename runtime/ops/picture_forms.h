// The form in which a data set gives its pictures. It is decided once, on opening, from the options, what the
// annotations state, and a survey of a few files (runtime/data/picture_survey.c). Each file is then brought
// to that form, or fails where that would lose the picture.
#ifndef MD_OPS_PICTURE_FORMS_H
#define MD_OPS_PICTURE_FORMS_H

#include "runtime/ops/decode.h"

typedef enum md_picture_rule {
  MD_PHOTOGRAPHS,   // uint8 in `mode`, since most files are ordinary
  MD_CONVERTED,     // uint8 in `mode`, because the user asked for it
  MD_ALL_ALIKE,     // `channels` of `dtype`, as most files have
  MD_EACH_AS_STORED // the user asked for "unchanged"
} md_picture_rule;

// All zero is RGB photographs.
typedef struct md_picture_form {
  md_picture_rule rule;
  md_image_mode mode;
  int channels;
  md_dtype dtype;
  md_image_format format; // of most files
  md_band_layout layout;  // likewise
  int stated_channels;    // by data.yaml; 0 if it does not say
  bool has_range;
  double black, white;
} md_picture_form;

// Sets the rule and the mode as the option `mode` asks. NULL and "auto" leave them.
md_status md_form_set_mode(md_context *context, const char *given, md_picture_form *form);

// A gray or colour picture of 8 bits, with or without alpha.
bool md_is_photograph(const md_image_info *info);

typedef enum md_alpha_use {
  MD_ALPHA_SLIGHT,   // next to nothing is transparent
  MD_ALPHA_CUTS_OUT, // the colours show the picture without it
  MD_ALPHA_DRAWS,    // without it the picture melts into its ground, as black ink on clear black does
} md_alpha_use;

// `rgba` is uint8, dense and settled. `is_light` may be NULL, and tells whether the hidden colour is light.
md_alpha_use md_judge_alpha(const md_tensor *rgba, bool *is_light);

// Decodes a file in the data set's form. `options` has all but the mode and the layout.
md_status md_decode_in_form(md_context *context, const md_picture_form *form, md_buffer *bytes,
                            md_decode_options options, md_tensor *out);

// Any file as RGB of 8 bits, to judge what it shows. Deep values are stretched from the least to the
// greatest.
md_status md_read_for_a_look(md_context *context, const char *path, md_tensor *out);

#endif
