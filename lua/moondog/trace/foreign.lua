-- Makes replays agree with their traces in a foreign Lua state: a host's own, or that of stock lua5.4.
--
-- There math.random is Lua's own generator, so each step records its state too, and a replay borrows it and
-- puts it back. `pairs`, `next` and table.sort are moondog's while a pipeline is traced or replayed. Code can still
-- get round both, so each step of the user's also records a digest of what it was given and of what it returned.
local args = require "moondog.args"
local core = require "moondog.core"
local inspect = require "moondog.inspect"

local own = core.foreign -- nil in moondog's own states

local foreign = {}

local WORDS = "<i8i8i8i8"
local LIBRARY_CHUNK = "^=moondog/"

--- The state of Lua's generator, as hexadecimal digits. Nil where math.random draws from moondog's stream.
---@return string?
local function generator()
  local bytes = own and own.exchange_generator()
  return bytes and ("%016x%016x%016x%016x"):format(WORDS:unpack(bytes))
end

---@param digits? string
local function set_generator(digits)
  if not (own and digits) then return end
  own.exchange_generator((digits:gsub(("%x"):rep(16), function(word) return ("<i8"):pack(tonumber(word, 16)) end)))
end

--- Replaces functions in the variables that the pipeline's code has captured, as by `local pairs = pairs`.
---@param pipeline any
---@param replacements table<function, function>
---@return any[][] undo the arguments for debug.setupvalue that put each back
local function replace_captured(pipeline, replacements)
  local undo, pending, seen = {}, { pipeline }, { [own] = true, [own.globals] = true }
  local function reach(value)
    if (type(value) == "table" or type(value) == "function") and not seen[value] then
      seen[value], pending[#pending + 1] = true, value
    end
  end
  while debug and #pending > 0 do
    local value = table.remove(pending)
    if type(value) == "table" then
      reach(getmetatable(value))
      for key, element in next, value do
        reach(key)
        reach(element)
      end
    elseif type(value) == "function" then
      local facts = debug.getinfo(value, "Su")
      local is_users = facts.what ~= "C" and not facts.source:find(LIBRARY_CHUNK)
      for slot = 1, is_users and facts.nups or 0 do
        local _, captured = debug.getupvalue(value, slot)
        if replacements[captured] then
          undo[#undo + 1] = { value, slot, captured }
          debug.setupvalue(value, slot, replacements[captured])
        end
        reach(captured)
      end
    end
  end
  return undo
end

--- Until the result is closed, tables are traversed and sorted as in moondog's own states.
---@param pipeline any
---@param is_replay boolean if so, closing also puts Lua's generator back
---@return table?
function foreign.enter(pipeline, is_replay)
  if not own then return nil end
  local homes, theirs, replacements = { next = own.globals, pairs = own.globals, sort = table }, {}, {}
  for name, home in next, homes do
    theirs[name] = rawget(home, name)
    if theirs[name] then replacements[theirs[name]] = own[name] end
  end
  local state, undo = is_replay and generator() or nil, replace_captured(pipeline, replacements)
  for name, home in next, homes do rawset(home, name, own[name]) end
  return setmetatable({}, {
    __close = function()
      for name, home in next, homes do rawset(home, name, theirs[name]) end
      for _, upvalue in ipairs(undo) do debug.setupvalue(table.unpack(upvalue)) end
      set_generator(state)
    end,
  })
end

--- Equal values have equal digests, in any process. A function counts by its code.
---@param value any
---@param known table<table, integer> the digests of the tables that were met so far
---@return integer
local function digest(value, known)
  if core.type(value) then return own.hash(inspect.heading(value)) ~ own.hash(value) end
  if type(value) == "function" then return own.hash(select(2, pcall(string.dump, value, true))) end
  if type(value) ~= "table" then
    return own.hash(type(value) .. (math.type(value) and ("%q"):format(value) or tostring(value)))
  end
  if known[value] then return known[value] end
  local sum = 1
  known[value] = 0
  for key, element in next, value do
    sum = sum + own.hash(("<i8i8"):pack(digest(key, known), digest(element, known)))
  end
  known[value] = sum
  return sum
end

--- Call it before a step runs.
---@param step moondog.TraceStep
---@param model? moondog.TraceStep the same step in the trace that is being replayed
---@param code any the step's function or transform if the user wrote it, and else nil
---@param given table its arguments
function foreign.begin_step(step, model, code, given)
  if not own then return end
  set_generator(model and model.lua_random)
  step.lua_random = generator()
  -- Another version of moondog may rightly give another result.
  step.input_digest = code and ("%016x"):format(digest({ core.version, code, given }, {}))
end

--- Puts Lua's generator where it was before the step.
---@param step moondog.TraceStep
function foreign.rewind(step) set_generator(step.lua_random) end

---@param step moondog.TraceStep
---@return boolean
local function drew_from_lua(step) return step.lua_random_after ~= nil and step.lua_random_after ~= step.lua_random end

--- Call it after a step has run. Fails if a replay cannot agree with its trace.
---@param step moondog.TraceStep
---@param model? moondog.TraceStep
---@param leaves moondog.Tensor[] the tensors that it returned
function foreign.end_step(step, model, leaves)
  step.lua_random_after = generator()
  step.output_digest = step.input_digest and ("%016x"):format(digest(leaves, {}))
  if not model then return end
  set_generator(model.lua_random_after)
  if drew_from_lua(step) and not model.lua_random then
    args.fail("replay", "%s calls math.random, which is Lua's own here, and the trace does not have its state. "
      .. "Replay a trace of the moondog program in that program, or trace the pipeline again here", step.name)
  end
  local reused_params = step.params ~= nil and rawequal(step.params, model.params)
  if drew_from_lua(model) and not step.lua_random and step.kind ~= "container" and not reused_params then
    args.fail("replay", "%s drew from Lua's own math.random when it was traced, and here math.random is moondog's. "
      .. "Replay it under the Lua that made the trace, or trace the pipeline again here", step.name)
  end
  if model.output_digest and step.input_digest == model.input_digest and step.output_digest ~= model.output_digest then
    args.fail("replay", "%s was given the same values as in the trace, and returned others. It depends on something "
      .. "that a trace cannot record: a variable that has changed, a generator of its own, or a list that Lua's own "
      .. "`pairs` filled earlier. Draw by math.random, and sort such a list", step.name)
  end
end

return foreign
