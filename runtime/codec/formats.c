// Telling formats apart, by content and by name.
#include "runtime/codec/image.h"
#include "runtime/core/names.h"
#include "runtime/core/numbers.h"

#include <string.h>

typedef struct signature {
  md_image_format format;
  size_t offset;
  size_t length;
  const char *bytes;
} signature;

#define SIGNATURE(format, offset, bytes)                                                                     \
  { format, offset, sizeof(bytes) - 1, bytes }

static const signature signatures[] = {
    SIGNATURE(MD_IMAGE_JPEG, 0, "\xff\xd8\xff"),  SIGNATURE(MD_IMAGE_PNG, 0, "\x89PNG\r\n\x1a\n"),
    SIGNATURE(MD_IMAGE_NPY, 0, "\x93NUMPY"),      SIGNATURE(MD_IMAGE_WEBP, 8, "WEBPVP8"),
    SIGNATURE(MD_IMAGE_GIF, 0, "GIF87a"),         SIGNATURE(MD_IMAGE_GIF, 0, "GIF89a"),
    SIGNATURE(MD_IMAGE_DICOM, 128, "DICM"), // before TIFF, whose header may fill those 128 bytes
    SIGNATURE(MD_IMAGE_TIFF, 0, "II*\0"),         SIGNATURE(MD_IMAGE_TIFF, 0, "MM\0*"),
    SIGNATURE(MD_IMAGE_TIFF, 0, "II+\0"),         SIGNATURE(MD_IMAGE_TIFF, 0, "MM\0+"),
    SIGNATURE(MD_IMAGE_AVIF, 4, "ftypavi"),       SIGNATURE(MD_IMAGE_HEIC, 4, "ftyphe"),
    SIGNATURE(MD_IMAGE_HEIC, 4, "ftypmif1"),      SIGNATURE(MD_IMAGE_HEIC, 4, "ftypmsf1"),
    SIGNATURE(MD_IMAGE_JPEG_XL, 0, "\xff\x0a"),   SIGNATURE(MD_IMAGE_JPEG_XL, 4, "JXL \r\n"),
    SIGNATURE(MD_IMAGE_JPEG_2000, 4, "jP  \r\n"), SIGNATURE(MD_IMAGE_JPEG_2000, 0, "\xff\x4f\xff\x51"),
    SIGNATURE(MD_IMAGE_EXR, 0, "v/1\x01"),        SIGNATURE(MD_IMAGE_PSD, 0, "8BPS"),
};

static const struct {
  const char *name;
  const char *extensions[5];
} formats[] = {
    [MD_IMAGE_UNKNOWN] = {"unknown"},
    [MD_IMAGE_JPEG] = {"JPEG", {"jpg", "jpeg", "jpe", "jfif", "mpo"}},
    [MD_IMAGE_PNG] = {"PNG", {"png"}},
    [MD_IMAGE_NPY] = {"NPY", {"npy"}},
    [MD_IMAGE_WEBP] = {"WebP", {"webp"}},
    [MD_IMAGE_BMP] = {"BMP", {"bmp"}},
    [MD_IMAGE_GIF] = {"GIF", {"gif"}},
    [MD_IMAGE_TIFF] = {"TIFF", {"tif", "tiff"}},
    [MD_IMAGE_AVIF] = {"AVIF", {"avif"}},
    [MD_IMAGE_HEIC] = {"HEIC", {"heic", "heif"}},
    [MD_IMAGE_JPEG_XL] = {"JPEG XL", {"jxl"}},
    [MD_IMAGE_JPEG_2000] = {"JPEG 2000", {"jp2", "j2k"}},
    [MD_IMAGE_PNM] = {"PNM", {"pnm", "ppm", "pgm", "pbm"}},
    [MD_IMAGE_EXR] = {"OpenEXR", {"exr"}},
    [MD_IMAGE_PSD] = {"Photoshop", {"psd"}},
    [MD_IMAGE_DICOM] = {"DICOM", {"dcm"}},
};

md_image_format md_image_format_of(const void *data, size_t size) {
  const char *bytes = data;
  for (const signature *s = signatures; s < signatures + MD_COUNT(signatures); s++)
    if (size >= s->offset + s->length && memcmp(bytes + s->offset, s->bytes, s->length) == 0)
      return s->format;
  // Text may start with these two letters too, but the length of a BMP's second header has zeros in it.
  if (size >= 18 && memcmp(bytes, "BM", 2) == 0 && memcmp(bytes + 15, "\0\0\0", 3) == 0) return MD_IMAGE_BMP;
  if (size >= 3 && bytes[0] == 'P' && bytes[1] >= '1' && bytes[1] <= '7' &&
      (bytes[2] == '\n' || bytes[2] == ' '))
    return MD_IMAGE_PNM;
  return MD_IMAGE_UNKNOWN;
}

const char *md_image_format_name(md_image_format format) { return formats[format].name; }

const char *md_image_extension(md_image_format format) { return formats[format].extensions[0]; }

md_image_format md_file_format_for_name(const char *name) {
  const char *dot = strrchr(name, '.');
  for (size_t format = 0; dot && format < MD_COUNT(formats); format++) {
    const char *const *extensions = formats[format].extensions;
    for (size_t i = 0; i < MD_COUNT(formats[format].extensions) && extensions[i]; i++)
      if (md_same_name(dot + 1, extensions[i])) return (md_image_format)format;
  }
  return MD_IMAGE_UNKNOWN;
}

md_image_format md_image_format_for_name(const char *name) {
  md_image_format format = md_file_format_for_name(name);
  return format == MD_IMAGE_NPY ? MD_IMAGE_UNKNOWN : format;
}
