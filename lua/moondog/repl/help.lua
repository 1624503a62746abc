-- help(): the catalogue's entries as text.
local catalogue = require "moondog.args.catalogue"
local core = require "moondog.core"
local inspect = require "moondog.inspect"
local md = require "moondog"
local names = require "moondog.args.names"
local transform = require "moondog.pipeline.transform"

--- `A` is loaded only when a search needs it.
---@return [string, table][]
local function namespaces()
  return {
    { "T.", md.transforms }, { "F.", md.functional }, { "md.", md }, { "Tensor:", core.tensor_methods },
    { "A.", (require "moondog.albumentations") },
  }
end

---@param text string
---@param indent integer
---@param width integer
---@return string
local function wrap(text, indent, width)
  local lines = {}
  for word in text:gmatch("%S+") do
    if #lines > 0 and #lines[#lines] + #word < width then
      lines[#lines] = lines[#lines] .. " " .. word
    else
      lines[#lines + 1] = (" "):rep(indent) .. word
    end
  end
  return table.concat(lines, "\n")
end

---@param entry moondog.Entry
---@param width integer
---@return string
local function describe(entry, width)
  local signature, lines = { entry.takes and "input" or nil }, { "", entry.summary and wrap(entry.summary, 2, width) }
  if entry.takes then lines[#lines + 1] = "\n  input: " .. table.concat(entry.takes, ", ") end
  for i, declaration in ipairs(entry.args) do
    local name, default = declaration[1], declaration.default
    signature[#signature + 1] = name .. (catalogue.is_required(declaration) and "" or "?")
    lines[#lines + 1] = ("%s  %s: %s%s"):format(i == 1 and not entry.takes and "\n" or "", name,
      catalogue.type_of(declaration):gsub("moondog%.", ""), default ~= nil and " = " .. inspect.literal(default) or "")
    lines[#lines + 1] = declaration.doc and wrap(declaration.doc, 6, width)
  end
  lines[1] = wrap(("%s(%s)"):format(entry.name, table.concat(signature, ", ")), 4, width):sub(5)
  if entry.example then lines[#lines + 1] = "\n  Example: " .. entry.example end
  return table.concat(lines, "\n")
end

--- The entries whose name or summary has the word, unless one has exactly that name.
---@param word string
---@param width integer
---@return string
local function search(word, width)
  local found, all, lower = {}, {}, word:lower()
  for _, namespace in ipairs(namespaces()) do
    for _, key in ipairs(names.sorted(namespace[2])) do
      local name, entry = namespace[1] .. key, catalogue.find(namespace[2][key])
      if entry and (word == key or word == name) then return describe(entry, width) end
      if entry and (name .. " " .. (entry.summary or "")):lower():find(lower, 1, true) then
        found[#found + 1] = name .. "\n" .. wrap(entry.summary or "", 4, width)
      end
      all[#all + 1] = key
    end
  end
  if #found > 0 then return table.concat(found, "\n") end
  return ('Nothing mentions "%s". Did you mean "%s"?'):format(word, names.nearest(all, word))
end

---@param subject any
---@param width integer
---@return string
return function(subject, width)
  if type(subject) == "string" then return search(subject, width) end
  local entry, spec = catalogue.find(subject), transform.spec_of(subject)
  if entry then return describe(entry, width) end
  if spec then
    local name = transform.full_name(spec)
    return describe({ name = name, summary = spec.summary, example = spec.example, args = spec.args or {} }, width)
  end
  if type(subject) == "function" then
    local _, source = core.inspect_function(subject)
    return source and "A function, written at " .. source or "A function of Lua or of a C module"
  end
  if core.type(subject) then
    return ('%s. help("clamp") describes a method:\n%s'):format(inspect.heading(subject),
      inspect.grid(names.sorted(core.tensor_methods), width))
  end
  local keys = type(subject) == "table" and names.sorted(subject) or {}
  local class = getmetatable(subject)
  local methods = type(class) == "table" and (rawget(class, "listed") or rawget(class, "__index"))
  for _, name in ipairs(type(methods) == "table" and names.sorted(methods) or {}) do keys[#keys + 1] = ":" .. name end
  return #keys > 0 and inspect.grid(keys, width) or "There is no help on " .. core.describe(subject)
end
