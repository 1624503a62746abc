// decode_floor FOLDER [SECONDS] [random|center|whole]
//
// How fast libjpeg-turbo alone, on one thread, reads the JPEGs under a folder and decodes the crops of
// RandomResizedCrop (or the centre that Resize(256) and CenterCrop(224) keep, or everything) to RGB.
// No pipeline that leaves all decoding to it can be faster. Prints {"images_per_second": ...}.
#include <ftw.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include <jpeglib.h>

enum { MOST_FILES = 1 << 16, BATCH_ROWS = 16, ATTEMPTS = 10 };

typedef struct crop {
  JDIMENSION left, top, width, height;
} crop;

static char *paths[MOST_FILES];
static size_t path_count;

static int add_path(const char *path, const struct stat *facts, int kind) {
  (void)facts;
  const char *dot = strrchr(path, '.');
  if (kind == FTW_F && dot && (strcasecmp(dot, ".jpg") == 0 || strcasecmp(dot, ".jpeg") == 0))
    paths[path_count++] = strdup(path);
  return path_count == MOST_FILES;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double uniform(double low, double high) { return low + (high - low) * drand48(); }

static crop centered(double width, double height, double crop_width, double crop_height) {
  return (crop){(JDIMENSION)((width - crop_width) / 2), (JDIMENSION)((height - crop_height) / 2),
                (JDIMENSION)ceil(crop_width), (JDIMENSION)ceil(crop_height)};
}

static crop choose_crop(const char *kind, double width, double height) {
  double side = fmin(width, height) * 224 / 256;
  if (strcmp(kind, "whole") == 0) return centered(width, height, width, height);
  if (strcmp(kind, "center") == 0) return centered(width, height, side, side);
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    double area = width * height * uniform(0.08, 1), ratio = exp(uniform(log(3.0 / 4), log(4.0 / 3)));
    double w = round(sqrt(area * ratio)), h = round(sqrt(area / ratio));
    if (w >= 1 && w <= width && h >= 1 && h <= height)
      return (crop){(JDIMENSION)uniform(0, width - w + 1), (JDIMENSION)uniform(0, height - h + 1),
                    (JDIMENSION)w, (JDIMENSION)h};
  }
  return centered(width, height, fmin(width, height * 4 / 3), fmin(height, width * 4 / 3));
}

// The bytes last until the next call.
static const unsigned char *read_file(const char *path, size_t *size) {
  static unsigned char *data;
  static size_t room;
  struct stat facts;
  FILE *file = fopen(path, "rb");
  if (!file) return NULL;
  *size = fstat(fileno(file), &facts) == 0 ? (size_t)facts.st_size : 0;
  if (*size > room) {
    free(data);
    data = malloc(room = *size);
  }
  bool complete = data && fread(data, 1, *size, file) == *size;
  fclose(file);
  return complete ? data : NULL;
}

static void decode(j_decompress_ptr decoder, const char *kind) {
  jpeg_read_header(decoder, TRUE);
  if (decoder->num_components < 4) decoder->out_color_space = JCS_RGB;
  jpeg_start_decompress(decoder);
  crop wanted = choose_crop(kind, decoder->output_width, decoder->output_height);
  jpeg_crop_scanline(decoder, &wanted.left, &wanted.width);
  JSAMPARRAY rows =
      decoder->mem->alloc_sarray((j_common_ptr)decoder, JPOOL_IMAGE, wanted.width * 4, BATCH_ROWS);
  jpeg_skip_scanlines(decoder, wanted.top);
  for (JDIMENSION left = wanted.height; left > 0;)
    left -= jpeg_read_scanlines(decoder, rows, left < BATCH_ROWS ? left : BATCH_ROWS);
  jpeg_abort_decompress(decoder);
}

int main(int argc, char **argv) {
  if (argc < 2 || ftw(argv[1], add_path, 16) < 0 || path_count == 0) {
    fputs("usage: decode_floor FOLDER_OF_JPEGS [SECONDS] [random|center|whole]\n", stderr);
    return 2;
  }
  double seconds = argc > 2 ? strtod(argv[2], NULL) : 3, start = now();
  struct jpeg_decompress_struct decoder;
  struct jpeg_error_mgr errors;
  decoder.err = jpeg_std_error(&errors);
  jpeg_create_decompress(&decoder);
  size_t count = 0;
  do {
    size_t size;
    const char *path = paths[count++ % path_count];
    const unsigned char *data = read_file(path, &size);
    if (!data) {
      perror(path);
      return 1;
    }
    jpeg_mem_src(&decoder, data, size);
    decode(&decoder, argc > 3 ? argv[3] : "random");
  } while (now() - start < seconds);
  printf("{\"images_per_second\": %.1f}\n", (double)count / (now() - start));
  jpeg_destroy_decompress(&decoder);
  return 0;
}
