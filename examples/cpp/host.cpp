// Runs a detection recipe with a parameter, a seed and an output buffer of its own: host ../detect.lua
#include <moondog.h>

#include <cstdio>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Runtime = std::unique_ptr<mdog_runtime, decltype(&mdog_runtime_free)>;
using Sample = std::unique_ptr<mdog_sample, decltype(&mdog_sample_free)>;

template <class Struct> Struct sized() {
  Struct value{};
  value.struct_size = sizeof value;
  return value;
}

// Calls a function of moondog.h, and turns its failure into an exception.
template <class Function, class... Arguments> void check(Function function, Arguments... arguments) {
  mdog_error error;
  if (function(arguments..., &error) != MDOG_OK)
    throw std::runtime_error(std::string(error.message) + "\n" + error.traceback);
}

mdog_tensor tensor_of(const mdog_value *value) {
  auto tensor = sized<mdog_tensor>();
  if (!mdog_get_tensor(value, &tensor)) throw std::runtime_error("expected a tensor");
  return tensor;
}

// Blacks out the top rows of the frame. An exception must not pass through moondog.
mdog_status redact(void *user, mdog_sample *arguments, mdog_sample *, mdog_error *error) noexcept try {
  const int64_t rows = *static_cast<const int64_t *>(user);
  const mdog_tensor image = tensor_of(mdog_at(mdog_values(arguments), 0));
  if (image.ndim != 3 || image.shape[1] < rows) throw std::runtime_error("the picture is too small");
  for (int64_t plane = 0; plane < image.shape[0]; plane++)
    memset(static_cast<char *>(image.data) + plane * image.strides[0], 0, rows * image.strides[1]);
  return MDOG_OK;
} catch (const std::exception &failure) {
  std::snprintf(error->message, sizeof error->message, "%s", failure.what());
  return MDOG_ERROR_ARGUMENT;
}

void augment(const char *recipe) {
  constexpr int height = 120, width = 160, size = 48;
  int64_t redacted_rows = 10;

  mdog_runtime *made = nullptr;
  check(mdog_runtime_new, nullptr, &made);
  const Runtime runtime(made, mdog_runtime_free);
  const Sample sample(mdog_sample_new(made), mdog_sample_free);
  mdog_add_integer(sample.get(), "size", size);
  check(mdog_set_parameters, runtime.get(), sample.get());
  check(mdog_register_step, runtime.get(), "redact", redact, &redacted_rows);
  check(mdog_load_file, runtime.get(), recipe);

  const std::vector<uint8_t> frame(3 * height * width, 200);
  const std::vector<float> corners = {40, 30, 120, 90};
  const std::vector<int64_t> classes = {3};
  const mdog_tensor image = mdog_image(frame.data(), MDOG_RGB, height, width, 0);
  const mdog_tensor boxes = mdog_boxes(corners.data(), 1, height, width);
  const mdog_tensor labels = mdog_labels(classes.data(), 1);
  mdog_sample_clear(sample.get());
  mdog_add_tensor(sample.get(), nullptr, &image);
  mdog_open_table(sample.get(), nullptr);
  mdog_add_tensor(sample.get(), "boxes", &boxes);
  mdog_add_tensor(sample.get(), "labels", &labels);
  mdog_close_table(sample.get());

  std::vector<uint8_t> result(3 * size * size);
  const mdog_tensor output = mdog_image(result.data(), MDOG_RGB, size, size, 0);
  auto options = sized<mdog_call_options>();
  options.seeded = true;
  options.seed = 7;
  options.output = &output;
  check(mdog_call, runtime.get(), sample.get(), &options);

  std::cout << size << "x" << size << ", red from " << +result.front() << " to " << +result.back() << "\n";
  const mdog_tensor moved = tensor_of(mdog_field(mdog_at(mdog_values(sample.get()), 1), "boxes"));
  const auto *box = static_cast<const float *>(moved.data);
  for (int64_t i = 0; i < moved.shape[0]; i++, box += 4)
    std::cout << "box " << box[0] << " " << box[1] << " " << box[2] << " " << box[3] << "\n";
}

} // namespace

int main(int count, char **words) try {
  augment(count > 1 ? words[1] : "detect.lua");
} catch (const std::exception &failure) {
  std::cerr << failure.what() << "\n";
  return 1;
}
