-- Writes the reference pages and the editor annotations from the declarations that check arguments:
--   build/moondog scripts/reference.lua          writes them
--   build/moondog scripts/reference.lua --check  fails if they are out of date
package.path = "scripts/?.lua;" .. package.path
local surface = require "reference.surface"

local files = require("reference.pages")(surface)
for path, text in pairs(require("reference.annotations")(surface)) do files[path] = text end

local stale = {}
for path, text in pairs(files) do
  local file <close> = io.open(path, arg[1] == "--check" and "rb" or "wb")
  if arg[1] ~= "--check" then
    assert(assert(file, "cannot write " .. path):write(text))
  elseif not file or file:read("a") ~= text then
    stale[#stale + 1] = path
  end
end
if #stale > 0 then
  table.sort(stale)
  io.stderr:write(table.concat(stale, ", "), ": out of date. Run build/moondog scripts/reference.lua\n")
  os.exit(1)
end
