#include "runtime/codec/optional/readers.h"
#include "runtime/core/numbers.h"

#include <gif_lib.h>
#include <string.h>

typedef struct session {
  md_context *context;
  md_bytes unread;
  bool ran_dry;
  GifFileType *gif;
  int transparent; // an index, or NO_TRANSPARENT_COLOR
} session;

static int read_bytes(GifFileType *gif, GifByteType *out, int wanted) {
  session *s = gif->UserData;
  s->ran_dry |= (size_t)wanted > s->unread.size;
  return s->ran_dry ? 0 : (int)md_bytes_take(&s->unread, out, (size_t)wanted);
}

static md_status fail(const session *s, int code) {
  if (s->ran_dry) return md_fail_truncated(s->context);
  const char *reason = GifErrorString(code);
  return md_fail(s->context, code == D_GIF_ERR_NOT_ENOUGH_MEM ? MD_ERROR_MEMORY : MD_ERROR_FORMAT, "%s",
                 reason ? reason : "its data is damaged");
}

static md_status check(const session *s, int result) {
  return result == GIF_OK ? MD_OK : fail(s, s->gif->Error);
}

static md_status read_extension(session *s) {
  int code;
  GifByteType *block;
  GraphicsControlBlock control;
  MD_TRY(check(s, DGifGetExtension(s->gif, &code, &block)));
  if (block && code == GRAPHICS_EXT_FUNC_CODE && DGifExtensionToGCB(block[0], block + 1, &control) == GIF_OK)
    s->transparent = control.TransparentColor;
  while (block) MD_TRY(check(s, DGifGetExtensionNext(s->gif, &block)));
  return MD_OK;
}

// Reads up to the first frame's pixels. Like browsers, it grows a screen that is too small for that frame.
static md_status open_first_frame(session *s, md_size *size) {
  int code;
  s->gif = DGifOpen(s, read_bytes, &code);
  if (!s->gif) return fail(s, code);
  for (GifRecordType type = UNDEFINED_RECORD_TYPE; type != IMAGE_DESC_RECORD_TYPE;) {
    MD_TRY(check(s, DGifGetRecordType(s->gif, &type)));
    if (type == TERMINATE_RECORD_TYPE) return md_fail(s->context, MD_ERROR_FORMAT, "it has no picture");
    if (type == EXTENSION_RECORD_TYPE) MD_TRY(read_extension(s));
  }
  MD_TRY(check(s, DGifGetImageDesc(s->gif)));
  const GifImageDesc *frame = &s->gif->Image;
  *size = (md_size){MD_MAX(s->gif->SHeight, frame->Top + frame->Height),
                    MD_MAX(s->gif->SWidth, frame->Left + frame->Width)};
  return md_check_image_pixels(s->context, *size);
}

static md_status probe(md_context *context, md_bytes file, md_image_info *out) {
  session s = {context, file};
  md_status status = open_first_frame(&s, &out->stored);
  DGifCloseFile(s.gif, NULL);
  out->channels = 1;
  out->indexed = true;
  out->has_alpha = true; // or it may have: only its frame tells
  return status;
}

static md_status read_rows(const session *s, int first, int step, md_picture *out) {
  const GifImageDesc *frame = &s->gif->Image;
  for (int y = first; y < frame->Height; y += step) {
    MD_TRY(md_poll(s->context));
    MD_TRY(check(s, DGifGetLine(s->gif, out->pixels + (size_t)(frame->Top + y) * out->row_size + frame->Left,
                                frame->Width)));
  }
  return MD_OK;
}

static md_status read_first_frame(session *s, md_picture *out) {
  md_size size;
  MD_TRY(open_first_frame(s, &size));
  const ColorMapObject *map = s->gif->Image.ColorMap ? s->gif->Image.ColorMap : s->gif->SColorMap;
  if (!map) return fail(s, D_GIF_ERR_NO_COLOR_MAP);
  out->palette.count = map->ColorCount;
  memcpy(out->palette.colors, map->Colors, (size_t)map->ColorCount * sizeof *map->Colors);
  bool has_transparent = s->transparent != NO_TRANSPARENT_COLOR;
  if (has_transparent) out->transparency.of_index[s->transparent] = 255;
  MD_TRY(md_picture_allocate(s->context, out, size, 1, 8));
  md_picture_fill(out, has_transparent ? s->transparent : s->gif->SBackGroundColor);
  if (!s->gif->Image.Interlace) return read_rows(s, 0, 1, out);
  MD_TRY(read_rows(s, 0, 8, out));
  for (int first = 4; first > 0; first /= 2) MD_TRY(read_rows(s, first, 2 * first, out));
  return MD_OK;
}

static md_status read_gif(md_context *context, md_bytes file, md_picture *out) {
  session s = {context, file, .transparent = NO_TRANSPARENT_COLOR};
  md_status status = read_first_frame(&s, out);
  DGifCloseFile(s.gif, NULL);
  return status;
}

const md_picture_reader md_gif_reader = {MD_IMAGE_GIF, probe, read_gif};
