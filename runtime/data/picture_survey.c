// Decides a data set's form from a few files, spread evenly over it. Their headers tell, and only those with
// alpha are decoded.
#include "runtime/codec/samples.h"
#include "runtime/core/file.h"
#include "runtime/core/numbers.h"
#include "runtime/data/builder.h"

enum { SIGNATURE_BYTES = 8 };

// Large files end the survey early, but not before a majority can show.
enum { MOST_FILES = 64, FEWEST_FILES = 3, MOST_BYTES = 1 << 27, MOST_DECODED_PIXELS = 1 << 23 };

typedef struct finding {
  const md_sample *sample;
  md_image_info info;
  bool is_judged;
  md_alpha_use alpha;
} finding;

typedef struct survey {
  md_builder *builder;
  md_picture_form *form;
  finding findings[MOST_FILES];
  int count;
  int64_t bytes, decoded_pixels;
} survey;

// ---- Options

static bool read_level(const char *text, size_t length, double *out) {
  md_span number = md_span_trim((md_span){text, length});
  return md_parse_number(number.text, number.length, out);
}

static void read_range(md_builder *builder, md_picture_form *form) {
  const char *given = builder->options.range, *comma = given ? strchr(given, ',') : NULL;
  form->has_range = comma && read_level(given, (size_t)(comma - given), &form->black) &&
                    read_level(comma + 1, strlen(comma + 1), &form->white) && form->black < form->white;
  if (given && !form->has_range)
    md_build_check(builder,
                   md_fail(builder->context, MD_ERROR_ARGUMENT,
                           "range must be black and a greater white, such as 0,4095, got \"%s\"", given));
}

// ---- Looking at files

static md_status judge_alpha(md_context *context, md_buffer *bytes, finding *found) {
  md_tensor rgba = {0};
  MD_TRY(
      md_image_decode(context, bytes, &(md_decode_options){MD_MODE_RGBA, .ignore_orientation = true}, &rgba));
  found->alpha = md_judge_alpha(&rgba, NULL);
  found->is_judged = true;
  md_tensor_release(&rgba);
  return MD_OK;
}

static md_status look_into(survey *s, finding *found) {
  md_context *context = s->builder->context;
  md_buffer *bytes = NULL;
  MD_TRY(md_source_read(context, &found->sample->picture, &bytes));
  s->bytes += (int64_t)bytes->size;
  md_image_info *info = &found->info;
  md_status status = md_image_probe(context, bytes, NULL, info);
  if (status == MD_OK && s->form->rule == MD_PHOTOGRAPHS && md_is_photograph(info) && info->has_alpha &&
      s->decoded_pixels < MOST_DECODED_PIXELS) {
    s->decoded_pixels += (int64_t)info->stored.height * info->stored.width;
    status = judge_alpha(context, bytes, found);
  }
  md_buffer_release(bytes);
  // An annotated size tells which end of an array has the channels.
  md_size size = found->sample->size;
  if (status == MD_OK && size.width &&
      (size.width != info->stored.width || size.height != info->stored.height))
    md_settle_layout(info, (md_band_layout){!info->layout.is_planar});
  return status;
}

// VOC's readers want every picture named so, whatever it is.
static bool is_jpeg(md_context *context, const md_source_file *file) {
  if (file->bytes || md_image_format_for_name(file->path) != MD_IMAGE_JPEG) return false;
  md_buffer *start = NULL;
  bool is_so = file->archive || (md_file_read_start(context, file->path, SIGNATURE_BYTES, &start) == MD_OK &&
                                 md_image_format_of(start->data, start->size) == MD_IMAGE_JPEG);
  md_buffer_release(start);
  return is_so;
}

// A file that cannot be read is its own sample's error, later.
static void look_at(survey *s, const md_sample *sample) {
  finding *found = &s->findings[s->count];
  *found = (finding){sample, {MD_IMAGE_JPEG, .channels = 3, .dtype = MD_UINT8}};
  md_status status = is_jpeg(s->builder->context, &sample->picture) ? MD_OK : look_into(s, found);
  if (status == MD_ERROR_MEMORY || status == MD_ERROR_INTERRUPTED) md_build_check(s->builder, status);
  s->count += status == MD_OK;
}

// Steps of 39 among 64 are near the golden ratio, so the files stay spread wherever the survey ends.
static void look_at_some(survey *s) {
  const md_dataset *dataset = s->builder->dataset;
  int64_t length = dataset->facts.length;
  for (int turn = 0; turn < MOST_FILES && md_build_goes_on(s->builder); turn++) {
    int64_t place = turn * 39 % MOST_FILES, index = length > MOST_FILES ? place * length / MOST_FILES : place;
    if (index < length) look_at(s, &dataset->samples[index]);
    if (s->bytes > MOST_BYTES && s->count >= FEWEST_FILES) return;
  }
}

// ---- Deciding

// Arrays of one data set share a layout, which the sizes of a single one may hide.
static void settle_layouts(survey *s) {
  int arrays = 0, planar = 0;
  MD_EACH(const finding, f, s->findings, s->count) {
    arrays += f->info.format == MD_IMAGE_NPY && !f->info.layout.has_no_axis;
    planar += f->info.format == MD_IMAGE_NPY && f->info.layout.is_planar;
  }
  for (int i = 0; i < s->count; i++)
    md_settle_layout(&s->findings[i].info, (md_band_layout){2 * planar > arrays});
}

// The commonest kind of file that is no photograph, or of several the fullest. NULL if there is none.
static const md_image_info *find_commonest(const survey *s) {
  const md_image_info *best = NULL;
  int best_votes = 0;
  MD_EACH(const finding, f, s->findings, s->count) {
    int votes = 0;
    MD_EACH(const finding, other, s->findings, s->count)
      votes += other->info.channels == f->info.channels && other->info.dtype == f->info.dtype;
    if (md_is_photograph(&f->info)) continue;
    if (!best || votes > best_votes || (votes == best_votes && f->info.channels > best->channels)) {
      best = &f->info;
      best_votes = votes;
    }
  }
  return best;
}

static void warn(survey *s, const finding *found, const char *kind, const char *message) {
  md_build_at(s->builder, found->sample->picture.path, -1);
  md_build_layout_warning(s->builder, kind, "%s", message);
}

static void decide_on_alpha(survey *s) {
  const finding *first[MD_ALPHA_DRAWS + 1] = {0};
  int uses[MD_ALPHA_DRAWS + 1] = {0}, judged = 0, with_alpha = 0;
  MD_EACH(const finding, f, s->findings, s->count) {
    judged += f->is_judged;
    with_alpha += f->info.has_alpha;
    if (f->is_judged && uses[f->alpha]++ == 0) first[f->alpha] = f;
  }
  if (judged == 0) return;
  // Those that were not decoded are taken to be like those that were.
  int drawn = uses[MD_ALPHA_DRAWS] * with_alpha / judged, cut = uses[MD_ALPHA_CUTS_OUT] * with_alpha / judged;
  if (2 * drawn > s->count && !s->form->stated_channels) s->form->mode = MD_MODE_RGBA;
  else if (drawn > 0)
    warn(s, first[MD_ALPHA_DRAWS], "transparent pictures",
         "is drawn by its transparency alone, so it is laid on a plain ground. --mode RGBA keeps the "
         "transparency");
  else if (2 * cut > s->count && !s->form->stated_channels)
    warn(
        s, first[MD_ALPHA_CUTS_OUT], "transparent pictures",
        "is partly transparent, as most of the pictures are, and what lies under that will show. --mode RGBA "
        "keeps the transparency, and --mode RGB drops it without this warning");
}

static void decide(survey *s) {
  md_picture_form *form = s->form;
  const md_image_info *deep = find_commonest(s);
  const finding *photograph = NULL, *sixteen_bits = NULL;
  int photographs = 0, stated = form->stated_channels;
  bool has_colour = false;
  MD_EACH(const finding, f, s->findings, s->count) {
    has_colour |= f->info.channels == 3;
    if (md_is_photograph(&f->info) && photographs++ == 0) photograph = f;
    if (f->info.dtype == MD_UINT16 && !sixteen_bits) sixteen_bits = f;
  }
  bool is_deep = deep && 2 * photographs <= s->count;
  if (is_deep) {
    form->format = deep->format;
    form->layout = deep->layout;
  }
  if (form->rule != MD_PHOTOGRAPHS) return;
  if (is_deep || stated == 2 || stated > 4) {
    form->rule = MD_ALL_ALIKE;
    form->channels = stated ? stated : deep->channels == 1 && has_colour ? 3 : deep->channels;
    form->dtype = !is_deep || deep->dtype == MD_BOOL ? MD_UINT8 : deep->dtype;
    if (photograph && form->dtype == MD_UINT16 && !form->has_range)
      warn(
          s, photograph, "pictures of mixed depth",
          "has 8 bits, and is scaled to the 16 of most others. --mode unchanged gives each picture as it is");
    return;
  }
  form->mode = stated == 1 ? MD_MODE_GRAY : stated == 4 ? MD_MODE_RGBA : MD_MODE_RGB;
  if (stated != 4) decide_on_alpha(s);
  if (sixteen_bits)
    warn(s, sixteen_bits, "pictures of mixed depth",
         "has 16 bits, and is rounded to the 8 of most others. --mode unchanged gives each picture as it is");
}

void md_survey_pictures(md_builder *builder) {
  md_picture_form *form = &builder->dataset->pictures;
  survey s = {builder, form};
  if (builder->status == MD_OK)
    builder->status = md_form_set_mode(builder->context, builder->options.mode, form);
  if (builder->status == MD_OK) read_range(builder, form);
  look_at_some(&s);
  settle_layouts(&s);
  decide(&s);
  if (form->rule == MD_PHOTOGRAPHS || form->rule == MD_CONVERTED) {
    form->channels = md_mode_channels(form->mode, 0);
    form->dtype = MD_UINT8;
  }
  builder->dataset->facts.channels = form->channels;
  builder->dataset->facts.dtype = form->channels ? md_dtype_names[form->dtype] : NULL;
}
