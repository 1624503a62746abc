-- The containers of `A` that choose among their steps. compose.lua has the outermost one.
local F = require "moondog.functional"
local args = require "moondog.args"
local container = require "moondog.pipeline.container"
local core = require "moondog.core"
local define = require "moondog.albumentations.define"
local random = require "moondog.pipeline.random"
local sample = require "moondog.sample"
local sieve = require "moondog.albumentations.sieve"
local steps = require "moondog.pipeline.steps"
local transform = require "moondog.pipeline.transform"
local valid = require "moondog.args.validators"

local containers = {}

--- Albumentations' containers may be empty, as they are when a configuration turns all their steps off.
---@type moondog.Declaration
containers.TRANSFORMS = {
  "transforms",
  {
    type = steps.kind.type,
    check = function(list, who)
      if type(list) == "table" and next(list) == nil and not getmetatable(list) then return list end
      return steps.kind.check(list, who)
    end,
  },
  default = {}, doc = "the steps: transforms of `A` or `T`, or plain functions",
}

--- Runs prepared steps in turn, and after each drops the objects that the enclosing Compose does not want.
---@param self table
---@param chosen moondog.Step[]
---@param ... any
---@return any ...
function containers.run(self, chosen, ...)
  if not chosen[1] then return container.skip(self, ...) end
  local values = table.pack(...)
  for _, step in ipairs(chosen) do values = sieve.after(step, steps.call(step, values)) end
  return table.unpack(values, 1, values.n)
end

--- `spec.choose(self)` gives the prepared steps to run.
---@param spec table
local function define_container(spec)
  spec.call = spec.call or function(self, ...) return containers.run(self, spec.choose(self), ...) end
  define.plain(container.complete(spec, "A." .. spec.name))
end

-- The `p` of these is not the chance that they act as a whole, or Albumentations draws it even after it chose them.
local KEEP_THEIR_CHANCE = {
  ["A.SomeOf"] = true, ["A.RandomOrder"] = true, ["A.OneOrOther"] = true, RandomPhotometricDistort = true,
}

--- The chance that a step acts; 1 for one that has none.
---@param callable any
---@return number
local function chance_of(callable)
  return transform.spec_of(callable) and type(callable.p) == "number" and callable.p or 1
end

--- The steps of a container, each with a copy of its transform that always acts, unless its `p` turns it off.
---@param self table
---@return moondog.Step[]
local function forced_steps(self)
  local function copy(original)
    local made = {}
    for key, value in next, original do made[key] = value end
    return setmetatable(made, getmetatable(original))
  end
  local forced = {}
  for i, step in ipairs(self.steps) do
    forced[i] = copy(step)
    local chance = chance_of(step.callable)
    if chance > 0 and chance < 1 and not KEEP_THEIR_CHANCE[step.name] then
      forced[i].callable = copy(step.callable)
      forced[i].callable.p = 1
    end
  end
  return forced
end

define_container {
  name = "Sequential",
  summary = "Runs all of its steps, each by its own chance, or none.",
  example = "A.Sequential { A.HorizontalFlip(), A.InvertImg(), p = 1 }",
  args = { containers.TRANSFORMS },
  keeps_order = true,
  choose = function(self) return random.usually(self.p) and self.steps or {} end,
}

define_container {
  name = "OneOf",
  summary = "Runs one of its steps. Their `p` are weights, and the one that is chosen always acts.",
  example = "A.OneOf { A.Blur { p = 0.3 }, A.GaussNoise { p = 0.1 }, p = 1 }",
  args = { containers.TRANSFORMS },
  init = function(self)
    self.weights = {}
    for i, callable in ipairs(self.transforms) do self.weights[i] = chance_of(callable) end
    if self.weights[1] and math.max(table.unpack(self.weights)) == 0 then
      args.fail("A.OneOf", "the p of its steps are their weights, and all are 0. To turn it off, set its own p to 0")
    end
  end,
  choose = function(self)
    self.forced = self.forced or forced_steps(self)
    return self.steps[1] and random.usually(self.p) and { self.forced[random.weighted(self.weights)] } or {}
  end,
}

define_container {
  name = "OneOrOther",
  summary = "Runs its first step with the chance `p`, and else its second. The one that is chosen always acts.",
  example = "A.OneOrOther(A.HorizontalFlip(), A.VerticalFlip())",
  args = {
    { "first", valid.callable, optional = true, doc = "a step" },
    { "second", valid.callable, optional = true, doc = "the other step" },
    { "transforms", steps.kind, optional = true, doc = "in their place, a list of both" },
    { "p", valid.probability, default = 0.5, doc = "the chance of the first" },
  },
  init = function(self)
    self.transforms, self.first, self.second = self.transforms or { self.first, self.second }, nil, nil
    if #self.transforms ~= 2 or not self.transforms[1] then
      args.fail("A.OneOrOther", "needs two steps, as in A.OneOrOther(first, second)")
    end
  end,
  choose = function(self)
    self.forced = self.forced or forced_steps(self)
    return { self.forced[random.chance(self.p) and 1 or 2] }
  end,
}

---@param name string
---@param summary string
---@param shuffles boolean
local function define_subset(name, summary, shuffles)
  define_container {
    name = name,
    summary = summary .. " Each then acts by its own chance.",
    example = ("A.%s { A.Blur { p = 1 }, A.InvertImg { p = 1 }, A.VerticalFlip { p = 1 }, n = 2 }"):format(name),
    args = {
      containers.TRANSFORMS,
      { "n", valid.integer(1, 10000), default = 1, doc = "how many to choose" },
      { "replace", valid.boolean, default = false, doc = "a step may be chosen several times" },
    },
    p = 1,
    choose = function(self)
      local count, chosen = #self.steps, {}
      if count == 0 or not random.usually(self.p) then return chosen end
      local order = not self.replace and random.permutation(count)
      for i = 1, order and math.min(self.n, count) or self.n do
        chosen[i] = self.steps[order and order[i] or random.integer(1, count)]
      end
      if not shuffles then table.sort(chosen, function(a, b) return a.position < b.position end) end
      return chosen
    end,
  }
end

define_subset("SomeOf", "Chooses `n` of its steps, and runs them in their order.", false)
define_subset("RandomOrder", "Chooses `n` of its steps, and runs them in a random order.", true)

---@param picture moondog.Tensor
---@param channels integer[] from 1
---@return moondog.Tensor
local function take_out(picture, channels)
  local planes = {}
  for i, channel in ipairs(channels) do
    if channel > F.get_num_channels(picture) then
      args.fail("A.SelectiveChannelTransform", "channels count from 0, and %s has no channel %d",
        core.describe(picture), channel - 1)
    end
    planes[i] = picture:narrow(-3, channel, 1)
  end
  return core.with_type(core.tensor_functions.cat(planes, -3), picture.ndim > 3 and "Video" or "Image")
end

--- `picture` with the channels of `part` in the places that they were taken from.
---@param picture moondog.Tensor
---@param part moondog.Tensor
---@param channels integer[] from 1
---@return moondog.Tensor
local function put_back(picture, part, channels)
  local height, width = F.get_size(picture)
  local count, part_height, part_width = F.get_dimensions(part)
  if count ~= #channels or part_height ~= height or part_width ~= width or part.dtype ~= picture.dtype then
    args.fail("A.SelectiveChannelTransform", "its steps made %s of %d channels of %s, which does not fit back",
      core.describe(part), #channels, core.describe(picture))
  end
  local planes = { picture:split(1, -3) }
  for i, channel in ipairs(channels) do planes[channel] = part:narrow(-3, i, 1) end
  return core.with_range(core.wrap(core.tensor_functions.cat(planes, -3), picture), picture)
end

define_container {
  name = "SelectiveChannelTransform",
  summary = "Runs its steps on some channels of the pictures. Labels stay as they are.",
  example = "A.SelectiveChannelTransform { A.InvertImg { p = 1 }, channels = { 0 } }",
  args = {
    containers.TRANSFORMS,
    { "channels", valid.list(valid.integer(0)), default = { 0, 1, 2 }, doc = "their numbers, from 0" },
  },
  p = 1,
  keeps_order = true,
  call = function(self, ...)
    if not random.usually(self.p) then return container.skip(self, ...) end
    local opened, slots, parts, channels = sample.open(...), {}, {}, {}
    for i, channel in ipairs(self.channels) do channels[i] = channel + 1 end
    for slot, leaf in ipairs(opened.leaves) do
      if transform.PICTURES[opened.types[slot]] then
        slots[#slots + 1], parts[#parts + 1] = slot, take_out(leaf, channels)
      end
    end
    parts = table.pack(containers.run(self, self.steps, table.unpack(parts)))
    for i, slot in ipairs(slots) do
      transform.replace(opened, slot, put_back(opened.leaves[slot], parts[i], channels))
    end
    return sample.close(opened)
  end,
}

return containers
