-- The functions of `md` that look into a pipeline. Their work is loaded late, since most interpreters need none.
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"

local debugging = {}

local PIPELINE = "a transform, a function or any other callable"

---@param name string
---@param entry table
---@param fn function
local function define(name, entry, fn)
  entry.name = "md." .. name
  debugging[name] = catalogue.add(core.anchor(fn), entry)
end

define("trace", {
  summary = "Runs a pipeline and records each step: what it drew, what it gave, the objects that it lost and its "
    .. "time. The trace prints as a table, and has `findings`, `:results()`, `:replay(...)`, `:to_source(labels)` "
    .. "and `:save(path)`. If a step fails, the trace ends there and has the `error`.",
  example = "md.trace(T.Compose { T.RandomCrop(32), T.LetterBox(64) }, image, target)",
  args = { { "pipeline", doc = PIPELINE }, { "...", doc = "the sample's values" } },
  returns = "moondog.Trace",
}, function(...) return require("moondog.trace").new(...) end)

define("audit", {
  summary = "Gives a trace as `md.trace` does, with more `findings`: a step of yours whose pixels have no mapping is "
    .. "called again, on pictures with a marker under each label.",
  example = "md.audit(function(picture, labels) return F.invert(picture), labels end, image, target).findings",
  args = { { "pipeline", doc = PIPELINE }, { "...", doc = "the sample's values" } },
  returns = "moondog.Trace",
}, function(...) return require("moondog.trace").audit(...) end)

define("load_trace", {
  summary = "Reads a trace that `trace:save(path)` wrote. It holds no pixels.",
  example = '(function() md.trace(T.Resize(32), image):save("trace.json"); return md.load_trace("trace.json") end)()',
  args = {
    { "path", { type = "string" }, doc = "a JSON file" },
    { "pipeline", optional = true, doc = "the one that was traced; only `replay` needs it" },
  },
  returns = "moondog.Trace",
}, function(...) return require("moondog.trace").load(...) end)

define("explain", {
  summary = "Prints the steps that are pending in a tensor, the region that each has to compute, and on a GPU "
    .. "those that fall back to the CPU. It computes nothing.",
  example = "md.explain(F.resize(F.center_crop(image, 32), 16))",
  args = { { "tensor", { type = "moondog.Tensor" }, doc = "a picture or a mask" } },
  returns = "nil",
}, function(tensor) print(require "moondog.inspect.explain"(tensor)) end)

define("breakpoint", {
  summary = "Opens the REPL with the caller's variables, in a script or under `moondog repl`. Anywhere else it is "
    .. "an error, so that a forgotten one cannot stall a worker.",
  example = "function(image) md.breakpoint(); return image end",
  args = {},
  returns = "nil",
}, function()
  if not core.open_console then
    core.fail("md.breakpoint() stops only in `moondog SCRIPT` and `moondog repl`, outside the sandbox")
  end
  require("moondog.repl").breakpoint(core.open_console())
end)

return debugging
