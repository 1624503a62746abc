#include "runtime/codec/jpeg/round_trip_step.h"

#include "runtime/codec/jpeg/writer.h"
#include "runtime/ops/operation.h"

static md_status jpeg(md_context *context, const md_tensor *input, const md_argument *arguments,
                      md_tensor *out) {
  int64_t channels = input->ndim < 3 ? 0 : input->shape[input->ndim - 3];
  if (input->dtype != MD_UINT8 || (channels != 1 && channels != 3))
    return md_fail(
        context, MD_ERROR_ARGUMENT, "expected uint8 [..., C, H, W] with 1 or 3 channels, got %s%s",
        md_tensor_text(input).text,
        input->dtype == MD_UINT8
            ? ""
            : ". Put this step before ToDtype, or convert with T.ToDtype(\"uint8\", { scale = true })");
  md_chain chain = md_chain_begin(context, input);
  md_chain_fail(&chain, md_jpeg_check_size(context, (md_size){chain.raster.height, chain.raster.width}));
  md_add_jpeg(&chain, arguments[0].integer);
  return md_chain_end(&chain, out);
}

static const md_parameter jpeg_parameters[] = {
    {"quality", MD_ARG_INTEGER, "from 1, the coarsest, to 100", .lowest = 1, .highest = 100},
    {0},
};

const md_operation md_jpeg_operations[] = {
    {"jpeg", "Compresses as JPEG and decodes again.", "F.jpeg(image, 20)", MD_PICTURES, jpeg_parameters, jpeg,
     .colours = MD_COLOURS_ONLY},
    {0},
};
