-- The variables and functions of `moondog repl RECIPE INPUT`.
local args = require "moondog.args"
local core = require "moondog.core"
local md = require "moondog"
local prompt = require "moondog.repl.prompt"
local results_of = require("moondog.pipeline.results").of
local sample = require "moondog.sample"
local stepper = require "moondog.repl.stepper"
local valid = require "moondog.args.validators"

local workbench = {}

--- From bindings/cli/repl.c.
---@class moondog.RecipeHost
---@field name string of the recipe
---@field dataset? moondog.Dataset
---@field sample? integer
---@field opening "run"|"trace" what to call for that sample
---@field seed integer
---@field epoch integer
---@field copy integer
---@field load fun(): function?, string?
---@field read fun(sample: integer): ...
---@field enter fun(sample: integer, seed: integer, epoch: integer, copy: integer)
---@field check fun(...: any)

workbench.HELP = [[

recipe, dataset   what the command line named; `image` and `target`, `label` or `mask` are the sample in hand
sample(n)         takes sample n; also sample(n, { seed =, epoch =, copy = })
run()             runs the recipe on it, with the random numbers that `moondog run` has for it
trace(), step()   the same, as a table of the steps or one step at a time
show()            draws it; show(run()) and show(trace()) draw what became of it
reload()          reads the recipe again]]

local PLACE = {
  { "index", valid.integer(1), optional = true },
  { "seed", valid.integer(math.mininteger, math.maxinteger), optional = true },
  { "epoch", valid.integer(0), optional = true },
  { "copy", valid.integer(1), optional = true },
}

--- Loads the recipe, and with it afresh the modules that it required last time.
---@param host moondog.RecipeHost
---@param required table<string, boolean>?
---@return function
local function load_recipe(host, required)
  local before, loaded = {}, required and package.loaded or {}
  for name in next, loaded do
    if required and required[name] then loaded[name] = nil else before[name] = true end
  end
  local callable, problem = host.load()
  for name in next, loaded do
    if required and not before[name] then required[name] = true end
  end
  return callable or core.raise_again(problem)
end

--- Adds them to the prompt's scope, loads the recipe, and runs it if the command line named a sample.
---@param self moondog.Prompt
---@param host moondog.RecipeHost
function workbench.open(self, host)
  local scope, dataset, recipe = self.scope, host.dataset, nil
  local place = { index = host.sample or 1, seed = host.seed, epoch = host.epoch, copy = host.copy }
  local required = not self.console.sandboxed and {} or nil
  local walk = scope.step

  local function enter() host.enter(place.index, place.seed, place.epoch, place.copy) end

  --- The given values, or else the sample in hand as it is in the data set, with its stream at the start.
  local function begin(who, ...)
    if not recipe then args.fail(who, "the recipe did not load. Mend it, and call reload()") end
    if not dataset and select("#", ...) == 0 then args.fail(who, "there is no data set, so give it a sample") end
    local values = select("#", ...) > 0 and table.pack(...) or table.pack(host.read(place.index))
    if dataset then enter() end
    return table.unpack(values, 1, values.n)
  end

  local functions = {}
  function functions.sample(...)
    local wanted = args.bind("sample", PLACE, ...)
    if not dataset then args.fail("sample", "there is no data set. Start with: moondog repl RECIPE INPUT") end
    ---@cast dataset -nil
    local path = dataset:path(wanted.index or place.index)
    for name, value in next, wanted do place[name] = value end
    print(("sample %d of %d: %s (seed %d, epoch %d, copy %d)"):format(
      place.index, #dataset, path, place.seed, place.epoch, place.copy))
    stepper.name_values(scope, table.pack())
    enter()
    stepper.name_values(scope, table.pack(host.read(place.index)))
    print(sample.describe(scope.values))
  end
  function functions.reload()
    recipe = load_recipe(host, required)
    scope.recipe = recipe
    if dataset and #dataset > 0 then enter() end
  end
  function functions.run(...)
    local values = table.pack(begin("run", ...))
    local results = table.pack(results_of(assert(recipe), table.unpack(values, 1, values.n)))
    host.check(table.unpack(results, 1, results.n))
    return table.unpack(results, 1, results.n)
  end
  function functions.trace(...) return md.audit(recipe, begin("trace", ...)) end
  function functions.step(...)
    if select("#", ...) > 0 then return walk(...) end
    walk(md.audit(recipe, begin("step")))
  end
  function functions.show(...)
    if select("#", ...) > 0 or not dataset then return md.show(...) end
    local values = table.pack(host.read(place.index))
    values[values.n + 1] = { classes = dataset.classes, skeleton = dataset.skeleton }
    md.show(table.unpack(values, 1, values.n + 1))
  end
  for name, fn in next, functions do scope[name] = core.anchor(fn) end
  scope.dataset = dataset

  prompt.attempt(self, functions.reload)
  if not dataset then return end
  local is_read = false
  prompt.attempt(self, function()
    functions.sample()
    is_read = true
  end)
  if not (host.sample and recipe and is_read) then return end
  prompt.attempt(self, function() prompt.print(functions[host.opening]()) end)
end

return workbench
