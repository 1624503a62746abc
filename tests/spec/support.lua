-- What many specs need: `local support = require "support"`.
local assert = require "luassert"
local md = require "moondog"

local support = {}

--- The path of the moondog program that runs the specs.
support.program = arg[-1] or arg[0] -- the latter under `moondog -e`

--- The setting that gives a program a GPU: the real kernels, run on the CPU.
support.stand_in_gpu = ("MOONDOG_CUDA_LIBRARY='%s/tests/libcuda_stand_in.so'"):format(support.program:match("(.*)/"))

--- One of moondog's private modules.
support.internal = dofile "scripts/internal.lua"

--- A C x H x W nested list in which no two neighbours are alike.
function support.pattern(channels, height, width)
  local planes = {}
  for c = 1, channels do
    planes[c] = {}
    for y = 1, height do
      local row = {}
      for x = 1, width do row[x] = (c * 71 + y * 13 + x * 7 + (x * y) % 11 * 9) % 256 end
      planes[c][y] = row
    end
  end
  return planes
end

function support.image(height, width, channels)
  return md.Image(support.pattern(channels or 3, height or 48, width or 64), { dtype = "uint8" })
end

function support.boxes(rows, height, width)
  return md.BoundingBoxes(rows, { format = "XYXY", canvas_size = { height or 48, width or 64 } })
end

--- The numbers of a tensor or of nested lists, in one list.
function support.flatten(value, into)
  into = into or {}
  if md.type(value) then value = value:tolist() end
  if type(value) ~= "table" then
    into[#into + 1] = value == true and 1 or value or 0
    return into
  end
  for _, element in ipairs(value) do support.flatten(element, into) end
  return into
end

--- Asserts that two tensors or nested lists have the same numbers, each within `tolerance` (0 by default).
function support.assert_close(expected, actual, tolerance)
  local want, got = support.flatten(expected), support.flatten(actual)
  assert.are.equal(#want, #got, "the number of values")
  for i = 1, #want do
    if want[i] ~= got[i] and (got[i] ~= got[i] or math.abs(want[i] - got[i]) > (tolerance or 0)) then
      error(("value %d is %s, expected %s within %s"):format(i, got[i], want[i], tolerance or 0), 2)
    end
  end
end

--- Asserts that `fn` fails with a message that has each of the given pieces of plain text, and gives the message.
function support.assert_fails(fn, ...)
  local ok, message = pcall(fn)
  if ok then error("expected an error, and there was none", 2) end
  for _, piece in ipairs { ... } do
    if not tostring(message):find(piece, 1, true) then error(("expected %q in: %s"):format(piece, message), 2) end
  end
  return message
end

function support.quote(word)
  return "'" .. tostring(word):gsub("'", "'\\''") .. "'"
end

--- Runs a shell command. Gives its exit status, and its output and errors together.
function support.shell(command)
  local pipe = io.popen("(" .. command .. ") 2>&1")
  local output = pipe:read("a")
  local _, _, status = pipe:close()
  return status, output
end

--- Runs the moondog program with the given words. A field `env` is put before it, as in "MOONDOG_EAGER=1".
function support.moondog(words)
  local command = { words.env or "", support.quote(support.program) }
  for _, word in ipairs(words) do command[#command + 1] = support.quote(word) end
  return support.shell(table.concat(command, " "))
end

--- A new folder, and a function that removes it: `local folder, remove = support.folder(); finally(remove)`.
function support.folder()
  local _, output = support.shell("mktemp -d")
  local path = output:match("[^\n]+")
  return path, function() support.shell("rm -rf " .. support.quote(path)) end
end

--- Also makes the folders above `path`. Gives `path`.
function support.write(path, text)
  support.shell("mkdir -p " .. support.quote(path:match("(.*)/") or "."))
  local file <close> = io.open(path, "wb")
  assert.is_truthy(file:write(text))
  return path
end

function support.read(path)
  local file <close> = io.open(path, "rb")
  assert.is_truthy(file, "cannot read " .. path)
  return file:read("a")
end

return support
