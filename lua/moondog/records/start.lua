-- Runs a data set's Lua file or a format, and gives what it returns in the one form that the runtime takes.
local formats = require "moondog.formats"
local lists = require "moondog.records.lists"
local paths = require "moondog.records.paths"

local path = paths.public

---@param source string|function the name of a format, or the file's chunk
---@param root string
---@param input string within `root`
---@param options {images: string?}
---@return table description
---@return fun(): any next_record
return function(source, root, input, options)
  paths.root = root
  local set, images
  if type(source) == "string" then
    set = formats[source:gsub("%-", "_")](input, options)
  else
    package.path = path.full_path("?.lua") .. ";" .. package.path
    set = source()
    if type(set) == "function" then set = set(".", options) else images = options.images end
  end
  return lists.read(path.full_path(input), set, images, type(source) ~= "string")
end
