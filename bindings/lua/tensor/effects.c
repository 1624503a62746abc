// The functions of `md` that effects are made with, beside those of `F`.
#include "bindings/lua/tensor/families.h"
#include "runtime/ops/operation.h"
#include "runtime/plan/steps/shapes/font.h"
#include "runtime/plan/steps/values/smooth_noise.h"

enum { SHAPE, SCALE, OCTAVES, PERSISTENCE, SEED, TOP, LEFT };

static md_status make_smooth_noise(md_context *context, const md_tensor *like, md_smooth_noise_params params,
                                   md_tensor *out) {
  md_raster raster;
  MD_TRY(md_raster_of(context, like, &raster));
  md_chain chain = md_chain_empty(context);
  chain.like = like;
  md_add_smooth_noise(&chain, raster, params);
  return md_chain_end(&chain, out);
}

// The result without its data.
static md_tensor read_shape(const md_call *call, int index) {
  static const md_parameter sizes = {"shape", MD_ARG_INTEGERS, .highest = MD_MAX_SIDE,
                                     .lengths = MD_LENGTH(MD_MAX_DIMS + 1) - MD_LENGTH(2)};
  md_tensor like = {.dtype = MD_FLOAT32, .ndim = 2, .location = call->location};
  const md_tensor *picture = md_lua_to_tensor(call->L, index);
  if (picture) {
    md_size size;
    MD_CALL_TRY(call, md_spatial_size(call->context, picture, &size));
    like.shape[0] = size.height;
    like.shape[1] = size.width;
    return like;
  }
  md_lua_arguments read = {0};
  md_lua_read_argument(call->L, call->who, index, &sizes, &read, 0);
  like.ndim = md_argument_shape(&read.values[0], like.shape);
  return like;
}

static int smooth_noise(const md_call *call) {
  const md_argument *given = call->given;
  md_tensor like = read_shape(call, given[SHAPE].integer);
  uint64_t key = given[SEED].present ? md_random_seeded((uint64_t)given[SEED].number).key
                                     : md_random_bits(&call->context->random);
  md_smooth_noise_params params = {key,
                                   md_argument_at(&given[SCALE], 1),
                                   md_argument_at(&given[SCALE], 0),
                                   given[OCTAVES].integer,
                                   given[PERSISTENCE].number,
                                   given[TOP].integer,
                                   given[LEFT].integer};
  md_tensor *out = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, make_smooth_noise(call->context, &like, params, out));
  return 1;
}

static int text_size(const md_call *call) {
  md_point size = md_measure_text(call->given[0].text, call->given[1].number);
  lua_pushnumber(call->L, size.y);
  lua_pushnumber(call->L, size.x);
  return 2;
}

#define ANYWHERE MD_DEFAULTED, .lowest = -MD_MAX_SIDE, .highest = MD_MAX_SIDE
#define FUNCTION (MD_METHOD_FUNCTION | MD_METHOD_OWN_TYPE)

static const md_parameter noise_parameters[] = {
    {"shape", MD_ARG_VALUE,
     "the sizes, with a field for each plane; or a picture, for one field of its height and width, on its "
     "device"},
    {"scale", MD_ARG_NUMBERS, "the size of the largest patches in pixels, or their height and width",
     .lowest = 1, .highest = MD_MAX_SIDE, .lengths = MD_LENGTH(1) | MD_LENGTH(2)},
    {"octaves", MD_ARG_INTEGER,
     "how many layers are added, each with patches of half the size, down to one pixel", MD_DEFAULTED, 1,
     .lowest = 1, .highest = MD_MOST_OCTAVES},
    {"persistence", MD_ARG_NUMBER, "the strength of each layer, as a share of the one before", MD_DEFAULTED,
     0.5, .highest = 100},
    {"seed", MD_ARG_NUMBER, "a whole number that decides the field; by default it is drawn", MD_OPTIONAL,
     .highest = 0x1p53},
    {"top", MD_ARG_INTEGER, "the row of the endless field at which the result starts", ANYWHERE},
    {"left", MD_ARG_INTEGER, "the column at which it starts", ANYWHERE},
    {0},
};

static const md_parameter text_parameters[] = {
    {"text", MD_ARG_TEXT, "in UTF-8"},
    {"size", MD_ARG_NUMBER, "the height of a line in pixels", MD_DEFAULTED, 18, .highest = MD_MAX_SIDE},
    {0},
};

static const md_method methods[] = {
    {"smooth_noise", smooth_noise, 0, noise_parameters,
     "A smooth random field from -1 to 1 in float32, like clouds: Perlin's noise.",
     "md.smooth_noise(image, 16, { octaves = 3 })", FUNCTION},
    {"text_size", text_size, 0, text_parameters,
     "The height and width in pixels that `F.draw_text` gives a text.", "md.text_size(\"moon\", 24)",
     FUNCTION, .returns = "number, number"},
    {0},
};

void md_lua_open_tensor_effects(lua_State *L) { md_lua_add_methods(L, methods); }
