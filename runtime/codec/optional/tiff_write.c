// Writes TIFF with Deflate, which Pillow, OpenCV, GDAL and tifffile all read without further codecs.
#include "runtime/codec/optional/tiff_file.h"
#include "runtime/core/numbers.h"

#include <string.h>

enum { STRIP_BYTES = 1 << 16, FASTEST_DEFLATE = 1 };

typedef struct writer {
  md_tiff_file file;
  const md_tensor *image;
  int page_channels;
  bool is_planar;
  int strip_rows;
  char *strip;
  uint16_t *extra_kinds; // zeros, which stand for bands
} writer;

static bool describe_page(const writer *w) {
  TIFF *tiff = w->file.tiff;
  md_dtype dtype = w->image->dtype;
  int channels = w->page_channels, colours = channels == 3 || channels == 4 ? 3 : 1;
  if (w->image->meta.range.alpha && channels == w->image->shape[0] && channels > colours)
    w->extra_kinds[channels - colours - 1] = EXTRASAMPLE_UNASSALPHA;
  int format = md_dtype_is_float(dtype)      ? SAMPLEFORMAT_IEEEFP
               : md_dtypes[dtype].lowest < 0 ? SAMPLEFORMAT_INT
                                             : SAMPLEFORMAT_UINT;
  return TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)w->image->shape[1]) &&
         TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)w->image->shape[2]) &&
         TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, channels) &&
         TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * md_dtypes[dtype].size) &&
         TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, format) &&
         TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, colours == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK) &&
         TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
                      w->is_planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG) &&
         (channels == colours ||
          TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, channels - colours, w->extra_kinds)) &&
         TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)w->strip_rows) &&
         TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE) &&
         TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, FASTEST_DEFLATE);
}

// Of `count` channels from `first` on, interleaved. `plane` is their place in the page.
static md_status write_strips(writer *w, int64_t first, int count, int plane) {
  const md_tensor *image = w->image;
  ptrdiff_t sample = md_dtype_size(image->dtype);
  for (int64_t top = 0; top < image->shape[1]; top += w->strip_rows) {
    MD_TRY(md_poll(w->file.context));
    int64_t pixels = MD_MIN(w->strip_rows, image->shape[1] - top) * image->shape[2];
    const char *rows = (const char *)md_tensor_bytes(image) + top * image->strides[1];
    for (int c = 0; c < count; c++)
      md_cast_run(image->dtype, w->strip + c * sample, count * sample, image->dtype,
                  rows + (first + c) * image->strides[0], sample, pixels);
    uint32_t number = TIFFComputeStrip(w->file.tiff, (uint32_t)top, (uint16_t)plane);
    if (TIFFWriteEncodedStrip(w->file.tiff, number, w->strip, pixels * count * sample) < 0)
      return md_tiff_fail(&w->file);
  }
  return MD_OK;
}

static md_status write_pages(writer *w) {
  const md_tensor *image = w->image;
  bool is_big = md_tensor_count(image) * md_dtype_size(image->dtype) > INT32_MAX;
  MD_TRY(md_tiff_open(&w->file, is_big ? "w8" : "w"));
  int together = w->is_planar ? 1 : w->page_channels;
  for (int64_t first = 0; first < image->shape[0]; first += w->page_channels) {
    if (!describe_page(w)) return md_tiff_fail(&w->file);
    for (int plane = 0; plane < w->page_channels; plane += together)
      MD_TRY(write_strips(w, first + plane, together, plane));
    if (!TIFFWriteDirectory(w->file.tiff)) return md_tiff_fail(&w->file);
  }
  return MD_OK;
}

md_status md_tiff_write(md_context *context, const md_tensor *image, md_band_layout layout, md_buffer **out) {
  int64_t channels = image->shape[0];
  if (channels > UINT16_MAX)
    return md_fail(context, MD_ERROR_ARGUMENT, "TIFF holds up to 65535 channels, got %s",
                   md_tensor_text(image).text);
  md_tensor held = {0}; // TIFF has no bfloat16
  MD_TRY(md_tensor_dense(context, image, image->dtype == MD_BFLOAT16 ? MD_FLOAT32 : image->dtype, &held));
  int page_channels = !layout.page_channels             ? (int)channels
                      : channels % layout.page_channels ? 1
                                                        : layout.page_channels;
  int64_t row_size = held.shape[2] * md_dtype_size(held.dtype) * page_channels;
  writer w = {{context},
              &held,
              page_channels,
              layout.is_planar && page_channels > 1,
              (int)MD_CLAMP(STRIP_BYTES / row_size, 1, held.shape[1])};
  w.strip = md_alloc(context, (size_t)(w.strip_rows * row_size));
  w.extra_kinds = w.strip ? md_alloc_zeroed(context, (size_t)page_channels * sizeof *w.extra_kinds) : NULL;
  md_status status = w.extra_kinds ? write_pages(&w) : MD_ERROR_MEMORY;
  md_tiff_close(&w.file);
  md_free(w.extra_kinds);
  md_free(w.strip);
  md_tensor_release(&held);
  return md_string_to_buffer(&w.file.written, status, out);
}
