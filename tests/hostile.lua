-- Calls every public function with bad arguments: moondog tests/hostile.lua [SEED [PATTERN]]
-- It takes the call in each function's example, and puts each bad value in each position and under each name.
-- A call may fail or work. It must not crash, hang, or fail with a slip of moondog's own Lua.
-- With HOSTILE_VERBOSE set, each call is printed before it is made.
package.path = "tests/spec/?.lua;scripts/?.lua;" .. package.path
local md = require "moondog"
local examples = require "examples"
local surface = require "reference.surface"

local seed, pattern, verbose = tonumber(arg[1]) or 1, arg[2] or "", os.getenv("HOSTILE_VERBOSE")
md.limits { tensor_bytes = 1 << 22, image_pixels = 1 << 20 }
local report = print -- which the scratch folder silences
local leave = examples.enter_scratch_folder()
local values = examples.values()

-- md.show writes a file when there is no terminal.
rawset(os, "tmpname", function() return "shown" end)

-- A tensor whose finalizer has run, and which another finalizer brought back.
local function closed_tensor()
  local revived
  setmetatable({ md.ones { 3, 4, 4 } }, { __gc = function(holder) revived = holder[1] end })
  collectgarbage()
  return revived
end

local function bad_values()
  local loop, closed_file = {}, io.tmpfile()
  loop[1], loop.again = loop, loop
  closed_file:close()
  local nan, huge, canvas = 0 / 0, math.maxinteger, { canvas_size = { 48, 64 } }
  return {
    false, true, 0, -1, 0.5, 3, 70000, 0x7fffffff, -0x7fffffff, huge, math.mininteger, 1e300, -1e300, 1e-300, nan,
    math.huge,
    "", "a\0b", ("x"):rep(5000), print, coroutine.create(print), closed_file, closed_tensor(), loop,
    {}, { {} }, { 0, 0 }, { -1, -1 }, { nan, nan }, { 1e300, 1e300 }, { 1e-300, 1e300 }, { 0x7fffffff, 0x7fffffff },
    { 1 << 27, 1 }, { huge }, { "a", "b" }, { 1, nil, 3 }, { { nan, nan }, { 1, 2 }, { 3, 4 }, { 5, 6 } },
    md.tensor(1), md.tensor {}, md.tensor { nan, math.huge }, md.tensor { huge, -1 }, md.zeros { 0, 0, 0 },
    md.Image(md.zeros { 3, 0, 4 }), md.Image(md.zeros({ 0, 4, 4 }, { dtype = "uint8" })),
    md.Video(md.zeros { 0, 3, 4, 4 }),
    md.Image(md.ones({ 3, 1, 1 }, { dtype = "uint8" })), md.Image(md.full({ 3, 5, 5 }, nan)),
    md.Image(md.ones({ 2, 5, 5 }, { dtype = "bool" })), md.Image(md.full({ 3, 5, 5 }, huge, { dtype = "int64" })),
    md.ones { 1, 1, 1, 1, 1, 1, 2, 2 }, md.Mask(md.zeros({ 0, 48, 64 }, { dtype = "uint8" })),
    md.Mask(md.full({ 48, 64 }, nan)),
    md.BoundingBoxes({ { nan, 1e38, -1e38, math.huge }, { 9, 9, 1, 1 } }, "XYXY", canvas),
    md.BoundingBoxes({ { nan, 1, 1e38, 2, math.huge }, { 1, 1, 0, 0, 0 } }, "XYWHR", canvas),
    md.BoundingBoxes({}, "XYXY", canvas), md.KeyPoints({ { nan, math.huge, -1 }, { 1e38, -1e38, 2 } }, canvas),
    md.Polygons({ { { { -1e30, 0 }, { 1e30, 0 }, { 0, 1e30 } } }, {} }, canvas),
  }
end

-- The arguments with which an example calls its function.
local function example_arguments(namespace, name, item)
  local own, arguments = examples.values(), table.pack(values.image)
  if name == "t" or not item.entry.example then return arguments end
  own[name] = setmetatable({
    [item.key] = function(...)
      arguments = table.pack(...)
      return namespace[item.key](...)
    end,
  }, { __index = namespace })
  assert(load("return " .. item.entry.example, "=example", "t", own))()
  return arguments
end

local function compute(...)
  for _, result in pairs { ... } do
    if md.type(result) and result:numel() > 0 then result:as_tensor():reshape({ -1 })[1] = 0 end
  end
end

local function sample()
  local fresh = examples.values()
  fresh.target.masks = md.Mask(md.ones({ 2, 48, 64 }, { dtype = "uint8" }))
  return fresh.image, fresh.target
end

local calls, slips, seen = 0, 0, {}
local image, target = sample()

local function use(entry, ...)
  if not entry.constructor then return compute(...) end
  local transform = ...
  compute(select(2, pcall(transform, md.functional.to_dtype(image, "float32", true))))
  return compute(transform(image:clone(), target))
end

local function attempt(description, fn)
  if verbose then io.stderr:write(description, "\n") end
  calls = calls + 1
  local start = os.clock()
  local ok, problem = pcall(fn)
  local slip = not ok and tostring(problem):match("moondog/[%w_/]+%.lua:%d+: [^\n]*")
  if verbose and os.clock() - start > 1 then report("slow: " .. description) end
  if slip and not seen[slip:match("^%S+")] then
    seen[slip:match("^%S+")], slips = true, slips + 1
    report(("%s: %s"):format(description, slip:sub(1, 200)))
  end
end

local function changed(arguments, position, value)
  local copy = table.move(arguments, 1, arguments.n, 1, { n = math.max(arguments.n, position) })
  copy[position] = value
  for i = 1, copy.n do
    if pcall(md.wrap, copy[i], copy[i]) then copy[i] = copy[i]:clone() end -- in-place calls must not spoil them
  end
  return copy
end

local function with_named(arguments, name, value)
  local last = arguments[arguments.n]
  local is_named = type(last) == "table" and not getmetatable(last) and type(next(last)) == "string"
  local named = {}
  for key, given in pairs(is_named and last or {}) do named[key] = given end
  named[name] = value
  return changed(arguments, arguments.n + (is_named and 0 or 1), named)
end

local function assail(namespace, name, item, bad)
  local entry, fn, good = item.entry, namespace[item.key], example_arguments(namespace, name, item)
  local function try(where, index, arguments)
    attempt(("%s, %s = bad value %d"):format(entry.name, where, index), function()
      use(entry, fn(table.unpack(arguments, 1, arguments.n)))
    end)
  end
  local transform = entry.constructor and fn(table.unpack(good, 1, good.n))
  for index, value in ipairs(bad) do
    for position = 1, math.max(good.n + 1, name == "t" and #entry.args + 1 or 0) do
      try("argument " .. position, index, changed(good, position, value))
    end
    for _, declaration in ipairs(entry.args) do try(declaration[1], index, with_named(good, declaration[1], value)) end
    local first, second = math.random(#bad), math.random(#bad)
    try(("arguments %d and %d and"):format(first, second), index,
      changed(table.pack(value, bad[first]), 3, bad[second]))
    if transform then
      local description = ("%s called with bad value %d"):format(entry.name, index)
      attempt(description, function() compute(transform(value)) end)
      attempt(description, function() compute(transform(image, { boxes = value, labels = target.labels })) end)
      attempt(description, function()
        compute(transform(image, { boxes = target.boxes, labels = value, masks = value }))
      end)
    end
  end
end

md.seed(seed)
local groups = {
  { md.functional, "F", surface.functional }, { md.transforms, "T", surface.transforms }, { md, "md", surface.module },
  { values.image, "t", surface.methods }, { values.A, "A", surface.albumentations },
}
-- These change or stop the interpreter that the test runs in, and have specs of their own.
local LEFT_OUT = { ["md.limits"] = true, ["md.set_return_type"] = true, ["md.breakpoint"] = true }
for _, group in ipairs(groups) do
  for _, item in ipairs(group[3]) do
    if item.entry.name:find(pattern) and not LEFT_OUT[item.entry.name] then
      assail(group[1], group[2], item, bad_values())
    end
  end
end

-- Objects: each method with bad values for its arguments and for itself, and bad values as keys.
local function assail_object(name, object, methods, bad)
  for index, value in ipairs(bad) do
    local description = ("%s, bad value %d"):format(name, index)
    attempt(description, function() return object[value], #object, tostring(object) end)
    for method in methods:gmatch("%S+") do
      attempt(description .. " in " .. method, function() compute(object[method](object, value)) end)
      attempt(description .. " in " .. method, function() compute(object[method](object, image, value)) end)
      attempt(description .. " has " .. method, function() compute(object[method](value, 1)) end)
    end
  end
end

local SHAPES = "examples/shapes/annotations/instances.json"
local LOADER = "next batches set_epoch state_dict load_state_dict"
local closed = md.loader(SHAPES, "classify", { workers = 1 })
closed:close()
local pipeline = md.transforms.Compose { md.transforms.RandomCrop(32), md.transforms.Resize(16) }
for _, case in ipairs {
  { "a data set", md.dataset(SHAPES), "get path samples problems" },
  { "a loader", md.loader(SHAPES, "classify", { workers = 1, parameters = { size = 8 } }), LOADER },
  { "a closed loader", closed, LOADER .. " close" },
  { "a trace", md.trace(pipeline, image, target), "results replay to_source save" },
} do
  if case[1]:find(pattern) then assail_object(case[1], case[2], case[3], bad_values()) end
end
leave()
report(("%d calls, %d slips"):format(calls, slips))
os.exit(slips == 0, true)
