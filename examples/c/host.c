// Runs a detection recipe, which it does not trust, on a frame of its own: host ../detect.lua
#include <moondog.h>
#include <stdio.h>

enum { HEIGHT = 120, WIDTH = 160, PITCH = 512 };

// A step for recipes. It blacks out the frame's top rows, where a camera writes the time.
static mdog_status redact(void *user, mdog_sample *arguments, mdog_sample *results, mdog_error *error) {
  (void)user, (void)results;
  mdog_tensor image = {.struct_size = sizeof image};
  if (!mdog_get_tensor(mdog_at(mdog_values(arguments), 0), &image) || image.ndim != 3 ||
      image.shape[1] < 10) {
    snprintf(error->message, sizeof error->message, "expected a picture of 10 rows or more");
    return MDOG_ERROR_ARGUMENT;
  }
  for (int64_t plane = 0; plane < image.shape[0]; plane++)
    memset((char *)image.data + plane * image.strides[0], 0, (size_t)(10 * image.strides[1]));
  return MDOG_OK;
}

static void print_results(const mdog_sample *sample) {
  mdog_tensor image = {.struct_size = sizeof image}, boxes = image;
  if (!mdog_get_tensor(mdog_at(mdog_values(sample), 0), &image)) return;
  if (!mdog_get_tensor(mdog_field(mdog_at(mdog_values(sample), 1), "boxes"), &boxes)) return;
  if (image.ndim != 3 || image.dtype != MDOG_UINT8 || boxes.type != MDOG_BOXES || boxes.dtype != MDOG_FLOAT32)
    return;
  const uint8_t *red = image.data;
  int64_t pixels = image.shape[1] * image.shape[2];
  if (image.shape[0] * pixels > 0)
    printf("%dx%d, red from %d to %d\n", (int)image.shape[1], (int)image.shape[2], red[0], red[pixels - 1]);
  for (const float *box = boxes.data; boxes.shape[0]-- > 0; box += boxes.shape[1])
    printf("box %g %g %g %g\n", box[0], box[1], box[2], box[3]);
}

int main(int count, char **words) {
  static uint8_t frame[HEIGHT][PITCH]; // BGR, and red all over
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) frame[y][3 * x + 2] = 200;
  const float corners[] = {40, 30, 120, 90, 8, 8, 8, 8};
  const int64_t classes[] = {3, 7};

  mdog_error error;
  mdog_runtime *runtime = NULL;
  mdog_options options = {.struct_size = sizeof options, .sandbox = true, .time_limit = 2};
  mdog_status status = mdog_runtime_new(&options, &runtime, &error);
  if (!status) status = mdog_register_step(runtime, "redact", redact, NULL, &error);
  if (!status) status = mdog_load_file(runtime, count > 1 ? words[1] : "detect.lua", &error);

  mdog_tensor image = mdog_image(frame, MDOG_BGR, HEIGHT, WIDTH, PITCH);
  mdog_tensor boxes = mdog_boxes(corners, 2, HEIGHT, WIDTH), labels = mdog_labels(classes, 2);
  mdog_sample *sample = mdog_sample_new(runtime);
  mdog_add_tensor(sample, NULL, &image);
  mdog_open_table(sample, NULL);
  mdog_add_tensor(sample, "boxes", &boxes);
  mdog_add_tensor(sample, "labels", &labels);
  mdog_close_table(sample);
  if (!status) status = mdog_call(runtime, sample, NULL, &error);

  if (status) fprintf(stderr, "%s\n%s\n", error.message, error.traceback);
  else print_results(sample);
  mdog_sample_free(sample);
  mdog_runtime_free(runtime);
  return status != MDOG_OK;
}
