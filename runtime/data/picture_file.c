// Chooses the kind of file that a result's picture becomes. Photographs become JPEG or PNG, and what a recipe
// computes from them in another dtype NPY. Pictures of a deep or banded data set keep its format and layout.
#include "runtime/codec/picture.h"
#include "runtime/data/format.h"

static bool holds(md_image_format format, const md_tensor *image) {
  int64_t channels = image->shape[0];
  if (format == MD_IMAGE_JPEG) return image->dtype == MD_UINT8 && (channels == 1 || channels == 3);
  return format != MD_IMAGE_PNG || ((image->dtype == MD_UINT8 || image->dtype == MD_UINT16) && channels <= 4);
}

static md_image_format usual_format(const md_output *output, bool is_copied) {
  const md_picture_form *form = &output->writer->source->pictures;
  const md_tensor *image = output->result.image;
  md_image_format source = md_file_format_for_name(output->sample->name);
  bool is_deep = form->rule == MD_ALL_ALIKE || form->rule == MD_EACH_AS_STORED;
  if (is_deep && source == MD_IMAGE_TIFF) return source;
  if (is_deep && source == MD_IMAGE_NPY && !output->writer->format->is_read_by_opencv) return source;
  bool wants_jpeg = source == MD_IMAGE_JPEG || output->writer->format->needs_jpeg;
  if (wants_jpeg && !is_copied && holds(MD_IMAGE_JPEG, image)) return MD_IMAGE_JPEG;
  if (!is_deep && image->dtype != MD_UINT8) return MD_IMAGE_NPY;
  // A PNG's last of two or four channels is read back as alpha.
  bool ends_in_band = is_deep && image->shape[0] % 2 == 0 && !image->meta.range.alpha;
  if (holds(MD_IMAGE_PNG, image) && !ends_in_band) return MD_IMAGE_PNG;
  return md_picture_reader_of(MD_IMAGE_TIFF) ? MD_IMAGE_TIFF : MD_IMAGE_NPY;
}

static md_band_layout layout_for(const md_output *output, md_image_format format) {
  const md_picture_form *form = &output->writer->source->pictures;
  md_band_layout layout = format == form->format ? form->layout : (md_band_layout){format == MD_IMAGE_NPY};
  if (format != MD_IMAGE_TIFF || !output->writer->format->is_read_by_opencv) return layout;
  int64_t channels = output->result.image->shape[0];
  bool was_one_page = format == form->format && !layout.page_channels;
  bool fits_one_page =
      channels == 3 || (channels == 4 && (was_one_page || output->result.image->meta.range.alpha));
  return (md_band_layout){.page_channels = !fits_one_page};
}

void md_choose_picture_file(md_output *output, bool is_copied) {
  if (output->packed) {
    output->extension = md_image_extension(md_image_format_of(output->packed->data, output->packed->size));
    return;
  }
  const char *wanted = output->writer->options.image_format;
  md_image_format format = usual_format(output, is_copied);
  // Where the wanted format cannot hold the dtype, the picture is kept whole. Its encoder refuses channels.
  md_image_format asked = wanted ? md_file_format_for_name(md_path_format(".%s", wanted).text) : format;
  if (output->result.image->dtype == MD_UINT8 || holds(asked, output->result.image)) format = asked;
  output->extension = md_image_extension(format);
  output->layout = layout_for(output, format);
}
