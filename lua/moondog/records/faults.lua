-- Saying what is wrong in a data set's files, and checking the values that they hold.
local core = require "moondog.core"
local path = require("moondog.records.paths").public

local public = {}

--- Stops the reading. Within `try` it spoils only that record.
---@param where? string a file, or "FILE:LINE"
---@param message string as for string.format
---@param ... any
function public.fail(where, message, ...)
  error((where and path.full_path(where) .. ": " or "") .. message:format(...), 0)
end

--- Adds to the data set's problems. `kind` is a fixed phrase to count them by.
---@param where string
---@param kind string
---@param message string as for string.format
---@param ... any
function public.warn(where, kind, message, ...)
  where, message = path.full_path(where), message:format(...)
  if not core.records.note_warning(where, kind, message) then warn(where, ": ", message) end
end

--- Calls `fill(record, ...)`. If that fails, the record gets the `error`, and so only its sample is lost.
---@param record moondog.Record
---@param fill fun(record: moondog.Record, ...)
---@param ... any
---@return moondog.Record
function public.try(record, fill, ...)
  local ok, message = pcall(fill, record, ...)
  if ok or record.error then return record end
  message = tostring(message)
  if message:find("not enough memory", 1, true) then error(message, 0) end
  local file = record.where and (record.where:gsub(":%d+$", ""))
  local start = file and path.full_path(file) .. ":"
  if start and message:sub(1, #start) == start then -- the message will get the place before it again
    local line, rest = message:match("^(%d*):? (.*)", #start + 1)
    if rest then record.where, message = line == "" and record.where or file .. ":" .. line, rest end
  end
  -- Lua's own complaint, when a value in the file is not of the type that its format has there.
  record.error = message:gsub("^%S+:%d+: (attempt to .*)", "is not laid out as its format demands (%1)")
  return record
end

--- A number, from one or from its text, which may have a decimal comma. `what` names it in the error.
---@param value any
---@param what string
---@return number
function public.number(value, what)
  local number = value
  if type(value) == "string" then
    number = not value:find("[xX]") and tonumber((value:gsub("^(%s*[-+]?%d+),(%d)", "%1.%2")))
  end
  if type(number) == "number" and math.abs(number) < math.huge then return number end
  if value == nil or value == "" then error(what .. " is missing", 0) end
  error(("%s must be a number, got %s"):format(what, core.describe(value)), 0)
end

--- Gives `value` if it is a list, and an empty one for nil.
---@param value any
---@param what string
---@return any[]
function public.sequence(value, what)
  if not value then return {} end
  if type(value) == "table" and (value[1] ~= nil or next(value) == nil) then return value end
  error(("%s must be a list, got %s"):format(what, core.describe(value)), 0)
end

return { public = public }
