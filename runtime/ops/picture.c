#include "runtime/ops/picture.h"

md_chain md_picture_chain(md_context *context, const md_tensor *picture, md_channels_wanted wanted) {
  md_chain chain = md_chain_begin(context, picture);
  if (chain.status != MD_OK) return chain;
  int channels = chain.raster.channels;
  const char *needed = NULL;
  if (picture->dtype == MD_BOOL) needed = "a dtype of numbers";
  else if (wanted == MD_GRAY_OR_RGB && channels != 1 && channels != 3)
    needed = "[..., C, H, W] with 1 or 3 channels";
  else if (wanted == MD_THREE_CHANNELS && channels != 3) needed = "[..., C, H, W] with 3 channels";
  bool may_have_alpha = wanted == MD_GRAY_OR_RGB && (channels == 2 || channels == 4);
  const char *remedy = may_have_alpha ? ". If the last is alpha, say so: md.Image(t, { alpha = true })" : "";
  if (needed)
    md_chain_fail(&chain, md_fail(context, MD_ERROR_ARGUMENT, "needs %s, got %s%s", needed,
                                  md_tensor_text(picture).text, remedy));
  return chain;
}
