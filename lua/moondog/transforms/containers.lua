-- Transforms that are made of other callables. All keep the shape of the call.
local args = require "moondog.args"
local container = require "moondog.pipeline.container"
local core = require "moondog.core"
local define = require "moondog.transforms.define"
local names = require "moondog.args.names"
local random = require "moondog.pipeline.random"
local recipe = require "moondog.recipe"
local steps = require "moondog.pipeline.steps"
local transform = require "moondog.pipeline.transform"
local valid = require "moondog.args.validators"

local TRANSFORMS = container.TRANSFORMS

--- `spec.choose(self)` gives the positions of the steps to run, in order; without it all run.
---@param spec table
local function define_container(spec)
  function spec.call(self, ...)
    local order = spec.choose and spec.choose(self)
    if order and #order == 0 then return container.skip(self, ...) end
    local values, all = table.pack(...), self.steps
    for i = 1, #(order or all) do values = steps.call(all[order and order[i] or i], values) end
    return table.unpack(values, 1, values.n)
  end
  define(container.complete(spec))
end

define_container {
  name = "Compose",
  summary = "Runs its steps in order.",
  example = "T.Compose { T.RandomHorizontalFlip(), T.Resize(32) }",
  args = { TRANSFORMS },
  keeps_order = true,
}

define_container {
  name = "RandomApply",
  summary = "Runs all of its steps, or none.",
  example = "T.RandomApply { T.Resize(32), p = 0.3 }",
  args = { TRANSFORMS, { "p", valid.probability, default = 0.5, doc = "the chance that they run" } },
  keeps_order = true,
  choose = function(self) return not random.chance(self.p) and {} or nil end,
}

define_container {
  name = "RandomChoice",
  summary = "Runs one of its steps.",
  example = "T.RandomChoice { T.Resize(32), T.CenterCrop(32), p = { 3, 1 } }",
  args = {
    TRANSFORMS,
    { "p", valid.list(valid.number(0)), optional = true, doc = "a weight for each step; equal by default" },
  },
  init = function(self)
    if not self.p then return end
    if #self.p ~= #self.transforms then
      args.fail("RandomChoice", "p has %d weights for %d steps", #self.p, #self.transforms)
    end
    if math.max(table.unpack(self.p)) == 0 then args.fail("RandomChoice", "p must have a weight above 0") end
  end,
  choose = function(self) return { self.p and random.weighted(self.p) or random.integer(1, #self.steps) } end,
}

define_container {
  name = "RandomOrder",
  summary = "Runs its steps in a random order.",
  example = "T.RandomOrder { T.RandomHorizontalFlip(), T.RandomCrop(16) }",
  args = { TRANSFORMS },
  choose = function(self) return random.permutation(#self.steps) end,
}

define_container {
  name = "SwitchByEpoch",
  summary = "Runs its first step, and from each of the given epochs on the next one instead.",
  example = "T.SwitchByEpoch { T.RandomResizedCrop(32), T.CenterCrop(32), epochs = 90 }",
  args = {
    TRANSFORMS,
    { "epochs", valid.one_or_more(valid.integer(0)), doc = "the first epoch, from 0, of each step but the first" },
  },
  init = function(self)
    if #self.epochs ~= #self.transforms - 1 then
      args.fail("SwitchByEpoch", "needs one epoch less than its %d steps, got %d", #self.transforms, #self.epochs)
    end
    for i = 2, #self.epochs do
      if self.epochs[i] < self.epochs[i - 1] then args.fail("SwitchByEpoch", "epochs must be in rising order") end
    end
  end,
  choose = function(self)
    local epoch, position = recipe.context().epoch, 1
    while epoch >= (self.epochs[position] or math.huge) do position = position + 1 end
    return { position }
  end,
}

define {
  name = "Restructure",
  summary = "Marks a step that changes the number of values on purpose.",
  example = "T.Restructure(function(image, label) return { image = image, label = label } end)",
  args = { { "fn", valid.callable, doc = "is given the call's values, and may return any" } },
  runs_user_code = true,
  call = function(self, ...) return self.fn(...) end,
}

define {
  name = "Lambda",
  summary = "Applies a function to each tensor of the given types.",
  example = 'T.Lambda(F.invert, "Image", "Video")',
  args = {
    { "lambd", valid.callable, doc = "is given one tensor, and returns what takes its place" },
    {
      "types", valid.one_or_more(valid.type_name), optional = true, variadic = true,
      doc = "their names; by default pictures, masks and all labels with a position",
    },
  },
  runs_user_code = true,
  init = function(self) self.wanted = self.types and names.set(self.types) end,
  concerns = function(self, type_name, leaf)
    if self.wanted then return self.wanted[type_name] or self.wanted[core.type(leaf)] end
    return transform.SPATIAL[type_name] or core.type_names[type_name] == "custom"
  end,
  transform = function(self, leaf) return self.lambd(leaf) end,
}

define {
  name = "Identity",
  summary = "Changes nothing.",
  example = "T.Identity()",
  transform = function(_, leaf) return leaf end,
}
