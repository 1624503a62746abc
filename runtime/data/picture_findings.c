#include "runtime/data/picture_findings.h"

#include "runtime/codec/jpeg/verify.h"
#include "runtime/codec/picture.h"
#include "runtime/data/index.h"

static const struct {
  const char *kind, *text;
} wordings[MD_FINDING_COUNT] = {
    [MD_FINDING_GARBLED_JPEG] =
        {"corrupt JPEGs", "libjpeg calls it corrupt: coded data is left over, so part of the picture may be "
                          "garbled. Look at it"},
    [MD_FINDING_STRAY_JPEG_BYTES] =
        {"JPEGs with stray bytes",
         "libjpeg calls it corrupt for stray bytes in its header. They change no pixel"},
    [MD_FINDING_AMBIGUOUS_TURN] =
        {"ambiguous EXIF turns",
         "is turned by its EXIF orientation, and no size tells whether it was labelled "
         "before or after that. The labels are taken to be for the upright picture: see "
         "whether `moondog preview` shows them in place"},
};

const char *md_finding_kind(md_picture_finding finding) { return wordings[finding].kind; }
const char *md_finding_text(md_picture_finding finding) { return wordings[finding].text; }

// A mask with the same orientation turns along with the picture, whichever way the two were labelled.
static md_status is_turn_ambiguous(md_context *context, const md_sample *sample, const md_image_info *info,
                                   bool *out) {
  *out = false;
  if (info->orientation == 1) return MD_OK;
  bool changes_size = info->stored.width != info->upright.width;
  if (changes_size && (sample->size.width > 0 || sample->mask.path)) return MD_OK;
  md_image_info mask = {.orientation = info->orientation};
  if (sample->mask.path) MD_TRY(md_source_probe(context, &sample->mask, &mask));
  *out = sample->object_count > 0 || mask.orientation != info->orientation;
  return MD_OK;
}

static md_status find_in_bytes(md_context *context, const md_sample *sample, const md_buffer *bytes,
                               uint8_t *findings) {
  md_image_info info;
  md_jpeg_strays strays = {0};
  bool is_ambiguous;
  MD_TRY(md_image_probe(context, bytes, sample->picture.path, &info));
  if (info.format == MD_IMAGE_JPEG)
    MD_TRY(md_name_failure(context, md_jpeg_verify(context, md_bytes_of(bytes), &strays),
                           sample->picture.path, MD_IMAGE_JPEG));
  MD_TRY(is_turn_ambiguous(context, sample, &info, &is_ambiguous));
  *findings = (uint8_t)((strays.after_codes > 0) << MD_FINDING_GARBLED_JPEG |
                        (strays.in_header > 0) << MD_FINDING_STRAY_JPEG_BYTES |
                        is_ambiguous << MD_FINDING_AMBIGUOUS_TURN);
  return MD_OK;
}

md_status md_find_in_picture(md_context *context, const md_dataset *dataset, int64_t index,
                             uint8_t *findings) {
  const md_sample *sample = &dataset->samples[index];
  md_buffer *bytes = NULL;
  MD_TRY(md_source_read(context, &sample->picture, &bytes));
  md_status status = find_in_bytes(context, sample, bytes, findings);
  md_buffer_release(bytes);
  return status;
}
