// seeded_host RECIPE SEED INDEX HEIGHT WIDTH: calls a recipe on the RGB pixels of the standard input, and
// writes the planes of its 8-bit result.
#include <moondog.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
  static uint8_t pixels[1 << 16];
  if (count != 6) return 2;
  int height = atoi(words[4]), width = atoi(words[5]);
  if (fread(pixels, 1, sizeof pixels, stdin) != (size_t)height * width * 3) return 2;

  mdog_error error;
  mdog_runtime *runtime = NULL;
  mdog_call_options place = {sizeof place, .seeded = true, .seed = atoi(words[2]), .index = atoi(words[3])};
  mdog_status status =
      mdog_runtime_new(&(mdog_options){sizeof(mdog_options), .seed = place.seed}, &runtime, &error);
  if (!status) status = mdog_load_file(runtime, words[1], &error);
  mdog_sample *sample = mdog_sample_new(runtime);
  mdog_tensor image = mdog_image(pixels, MDOG_RGB, height, width, 0);
  mdog_add_tensor(sample, NULL, &image);
  if (!status) status = mdog_call(runtime, sample, &place, &error);

  if (status) fprintf(stderr, "%s\n", error.message);
  else if (mdog_get_tensor(mdog_at(mdog_values(sample), 0), &image))
    fwrite(image.data, (size_t)image.strides[0], (size_t)image.shape[0], stdout);
  mdog_sample_free(sample);
  mdog_runtime_free(runtime);
  return status != MDOG_OK;
}
