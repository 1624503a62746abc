// Operations on the frames of a video.
#include "runtime/ops/operation.h"

#include <math.h>

// torchvision truncates a float32 linspace, which counts from the nearer end with one rounding. Where that
// falls just short of a whole number, it takes the frame before, and so does this.
static int64_t sampled_frame(int64_t position, int64_t samples, int64_t frames) {
  if (samples == 1) return 0;
  float last = (float)(frames - 1), step = last / (float)(samples - 1);
  float frame =
      position < samples / 2 ? step * (float)position : fmaf(-step, (float)(samples - 1 - position), last);
  return (int64_t)frame < frames ? (int64_t)frame : frames - 1;
}

// A borrowed view, not to be released.
static md_tensor frame_of(const md_tensor *video, int64_t frame) {
  md_tensor view = *video;
  view.shape[view.ndim - 4] = 1;
  view.offset += frame * view.strides[view.ndim - 4];
  return view;
}

static md_status subsample(md_context *context, const md_tensor *input, const md_argument *arguments,
                           md_tensor *out) {
  int axis = input->ndim - 4, samples = arguments[0].integer;
  if (axis < 0 || input->shape[axis] == 0)
    return md_fail(context, MD_ERROR_ARGUMENT, "expected [..., T, C, H, W] with at least one frame, got %s",
                   md_tensor_text(input).text);
  md_tensor shaped = *input;
  shaped.shape[axis] = samples;
  MD_TRY(md_tensor_settle(context, input));
  MD_TRY(md_tensor_new(context, input->dtype, input->ndim, shaped.shape, out));
  md_meta_assign(&out->meta, &input->meta);
  md_status status = MD_OK;
  for (int i = 0; i < samples && status == MD_OK && md_tensor_count(out) > 0; i++) {
    md_tensor to = frame_of(out, i), from = frame_of(input, sampled_frame(i, samples, input->shape[axis]));
    status = md_tensor_assign(context, &to, &from);
    if (status == MD_OK) status = md_poll(context);
  }
  if (status != MD_OK) md_tensor_release(out);
  return status;
}

static const md_parameter parameters[] = {
    {"num_samples", MD_ARG_INTEGER, "how many frames; some repeat if the video has fewer", .positive = true},
    {0},
};

const md_operation md_temporal_operations[] = {
    {"uniform_temporal_subsample", "Keeps evenly spaced frames, from the first to the last.",
     "F.uniform_temporal_subsample(video, 2)", MD_TYPE_BIT(MD_TENSOR) | MD_TYPE_BIT(MD_VIDEO), parameters,
     subsample},
    {0},
};
