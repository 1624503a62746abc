#include "runtime/plan/steps/values/noise.h"

#include "runtime/ops/picture.h"

enum { MEAN, SIGMA, CLIP, SEED };

static md_status add_noise(md_context *context, const md_tensor *input, const md_argument *arguments,
                           md_tensor *out) {
  uint64_t key = arguments[SEED].present ? md_random_seeded((uint64_t)arguments[SEED].number).key
                                         : md_random_bits(&context->random);
  md_chain chain = md_picture_chain(context, input, MD_ANY_CHANNELS);
  md_add_noise(&chain, (md_noise_params){key, arguments[MEAN].number, arguments[SIGMA].number,
                                         arguments[CLIP].integer});
  return md_chain_end(&chain, out);
}

// Noise that is not clipped needs no black or white, so floats get it in their own units, as after Normalize.
static md_status gaussian_noise(md_context *context, const md_tensor *input, const md_argument *arguments,
                                md_tensor *out) {
  bool needs_range = arguments[CLIP].integer || !md_dtype_is_float(input->dtype);
  return md_apply_to_colours(context, add_noise, needs_range ? MD_TONES : MD_COLOURS_ONLY, input, arguments,
                             out);
}

static const md_parameter noise_parameters[] = {
    {"mean", MD_ARG_NUMBER, "of the noise, as a share of white", MD_DEFAULTED, .lowest = -MD_MAX_GAIN,
     .highest = MD_MAX_GAIN},
    {"sigma", MD_ARG_NUMBER, "the deviation of the noise, as a share of white", MD_DEFAULTED, 0.1, MD_FACTOR},
    {"clip", MD_ARG_BOOLEAN,
     "keeps the result between black and white; without it uint8 wraps round, and floats take "
     "`mean` and `sigma` in their own units",
     MD_DEFAULTED, true},
    {"seed", MD_ARG_NUMBER, "a whole number that decides the noise; by default it is drawn", MD_OPTIONAL,
     .highest = 0x1p53},
    {0},
};

const md_operation md_noise_operations[] = {
    {"gaussian_noise", "Adds Gaussian noise to every value.", "F.gaussian_noise(image, { sigma = 0.05 })",
     MD_PICTURES, noise_parameters, gaussian_noise},
    {0},
};
