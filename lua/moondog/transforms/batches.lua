-- Transforms across the leading dimensions: of the pictures in a batch, and of the frames of a video.
local F = require "moondog.functional"
local args = require "moondog.args"
local core = require "moondog.core"
local define = require "moondog.transforms.define"
local instances = require "moondog.sample.instances"
local query = require "moondog.sample.query"
local random = require "moondog.pipeline.random"
local transform = require "moondog.pipeline.transform"
local untyped = require "moondog.sample.untyped"
local valid = require "moondog.args.validators"

--- A plain tensor in which each element of the batch is replaced by the one before it.
---@param batch moondog.Tensor
---@return moondog.Tensor
local function rolled(batch)
  local order = {}
  for i = 1, #batch do order[i] = i == 1 and #batch or i - 1 end
  return batch:as_tensor()[core.tensor(order, { dtype = "int64" })]:as_tensor()
end

--- B x classes, in a float dtype.
---@param who string
---@param labels moondog.Tensor
---@param classes? integer
---@return moondog.Tensor
local function probabilities(who, labels, classes)
  local is_float = labels.dtype:find("float")
  if labels.ndim == 2 then
    if classes and labels.shape[2] ~= classes then
      args.fail(who, "num_classes is %d, and the labels are %s", classes, core.describe(labels))
    end
    return is_float and labels or labels:to("float32")
  end
  if labels.ndim ~= 1 or is_float then
    args.fail(who, "the labels must be B class ids or B x num_classes probabilities, got %s", core.describe(labels))
  end
  if not classes then args.fail(who, "class ids need num_classes") end
  local rows = core.tensor_functions.zeros({ #labels, classes }, { dtype = "float32" })
  for i, class in ipairs(labels:to("int64"):tolist()) do
    if class < 0 or class >= classes then
      args.fail(who, "label %d is %d, and class ids go from 0 to %d", i, class, classes - 1)
    end
    rows[{ i, class + 1 }] = 1
  end
  return rows
end

---@param who string
---@param opened moondog.Sample
---@param getter moondog.LabelsGetter
---@return moondog.Tensor
local function find_labels(who, opened, getter)
  local labels = instances.labels(who, opened, getter)[1]
  local found = false
  for _, leaf in ipairs(opened.leaves) do found = found or rawequal(leaf, labels) end
  if not found then args.fail(who, "the labels must be a tensor in the sample, got %s", core.describe(labels)) end
  return labels
end

--- Defines a transform that mixes each picture of a batch with the one before it. `params.share` is that one's.
---@param spec moondog.TransformSpec
---@param mix fun(batch: moondog.Tensor, others: moondog.Tensor, params: table): moondog.Tensor
local function mixing(spec, mix)
  local who = spec.name
  spec.example = ("T.%s { num_classes = 10 }"):format(who)
  spec.args = {
    { "alpha", valid.positive, default = 1, doc = "of the beta distribution that the share is drawn from" },
    { "num_classes", valid.integer(1), optional = true, doc = "needed when the labels are class ids" },
    instances.getter_declaration("default"),
  }
  spec.concerns = function(_, type_name) return transform.PICTURES[type_name] end
  ---@param self table
  ---@param opened moondog.Sample
  ---@param params table
  function spec.forward(self, opened, params)
    local labels = find_labels(who, opened, self.labels_getter)
    untyped.prepare(who, opened, false)
    local rows = probabilities(who, labels:as_tensor(), self.num_classes)
    for slot, leaf in ipairs(opened.leaves) do
      local kind = opened.types[slot]
      if rawequal(leaf, labels) then
        transform.replace(opened, slot, core.wrap(rows * (1 - params.share) + rolled(rows) * params.share, labels))
      elseif transform.PICTURES[kind] then
        if leaf.ndim ~= (kind == "Video" and 5 or 4) or #leaf ~= #labels then
          args.fail(who, "expected a batch of %d, as the labels are, got %s", #labels, core.describe(leaf))
        end
        transform.replace(opened, slot, mix(leaf, rolled(leaf), params))
      elseif transform.SPATIAL[kind] then
        args.fail(who, "mixes only pictures and class labels, got %s", core.describe(leaf))
      end
    end
  end
  define(spec)
end

mixing({
  name = "MixUp",
  summary = "Blends each picture of a batch with the one before it, and their labels alike.",
  make_params = function(self) return { share = random.dirichlet(self.alpha, 2)[1] } end,
}, function(batch, others, params) return F.blend(batch, others, params.share) end)

mixing({
  name = "CutMix",
  summary = "Pastes into each picture of a batch a rectangle of the one before it, and mixes their labels by area.",
  make_params = function(self, leaves)
    local height, width = query.size("CutMix", leaves)
    local reach = math.sqrt(random.dirichlet(self.alpha, 2)[1]) / 2
    local function span(length)
      local centre, half = random.integer(0, math.max(length - 1, 0)), math.floor(reach * length)
      local first = math.max(centre - half, 0)
      return first, math.min(centre + half, length) - first
    end
    local top, h = span(height)
    local left, w = span(width)
    return { top = top, left = left, height = h, width = w, share = h * w / math.max(height * width, 1) }
  end,
}, function(batch, others, box)
  if box.share == 0 then return batch:clone() end
  return F.paste(batch, F.crop(others, box.top, box.left, box.height, box.width), box.top, box.left)
end)

define {
  name = "LinearTransformation",
  summary = "Flattens each picture, subtracts a mean and multiplies by a matrix, as in whitening.",
  example = "T.LinearTransformation(md.ones { 12, 12 }, md.zeros { 12 })",
  args = {
    { "transformation_matrix", valid.tensor, doc = "D x D, where D is channels times height times width" },
    { "mean_vector", valid.tensor, doc = "D values of the same dtype" },
  },
  init = function(self)
    local matrix, mean = self.transformation_matrix, self.mean_vector
    local is_square = matrix.ndim == 2 and matrix.shape[2] == #matrix
    if not is_square or mean.ndim ~= 1 or #mean ~= #matrix or mean.dtype ~= matrix.dtype then
      args.fail("LinearTransformation", "expected a D x D matrix and D means of one dtype, got %s and %s",
        core.describe(matrix), core.describe(mean))
    end
    self.transformation_matrix, self.mean_vector = matrix:as_tensor():clone(), mean:as_tensor():clone()
  end,
  concerns = function(_, type_name) return transform.PICTURES[type_name] end,
  transform = function(self, leaf)
    local channels, height, width = query.dimensions("LinearTransformation", { leaf })
    if channels * height * width ~= #self.mean_vector then
      args.fail("LinearTransformation", "the matrix is for pictures of %d values, got %s", #self.mean_vector,
        core.describe(leaf))
    end
    local centred = leaf:as_tensor():reshape { -1, #self.mean_vector } - self.mean_vector
    return core.wrap(centred:matmul(self.transformation_matrix:to(centred.dtype)):reshape(leaf.shape), leaf)
  end,
}

define {
  name = "UniformTemporalSubsample",
  summary = "Keeps evenly spaced frames of videos, from the first to the last, and of their `T x C x H x W` maps.",
  example = "T.UniformTemporalSubsample(2)",
  args = { args.of(F.uniform_temporal_subsample, "num_samples") },
  concerns = function(_, type_name, leaf)
    return type_name == "Video" or type_name == "Image" and core.type(leaf) == "Tensor"
      or core.type_names[type_name] == "custom" or core.traits.map[type_name] and leaf.ndim >= 4 or false
  end,
  make_params = function(_, leaves)
    local frames, has_map
    for _, leaf in ipairs(leaves) do
      local is_map = core.traits.map[core.type(leaf)]
      frames, has_map = frames or not is_map and leaf.shape[leaf.ndim - 3], has_map or is_map
    end
    return has_map and { frames = frames } or nil
  end,
  transform = function(self, leaf, params, type_name)
    if not core.traits.map[type_name] then return F.uniform_temporal_subsample(leaf, self.num_samples) end
    if core.traits.vectors[type_name] then
      args.fail("UniformTemporalSubsample", "optical flow would lead to frames that are dropped, got %s",
        core.describe(leaf))
    end
    if leaf.shape[leaf.ndim - 3] ~= params.frames then return leaf end
    return core.wrap(F.uniform_temporal_subsample(leaf:as_tensor(), self.num_samples), leaf)
  end,
}
