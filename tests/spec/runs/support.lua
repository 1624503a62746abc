-- What the specs of `moondog run` share. Each test works in a folder of its own, with relative paths.
local assert = require "luassert"
local support = require "support"

local runs = {}

local checkout = select(2, support.shell("pwd")):match("[^\n]+")
runs.program = support.program:sub(1, 1) == "/" and support.program or checkout .. "/" .. support.program

-- At the sample AT it runs the shell command DO, in which $PPID is moondog, and at the sample FAIL it raises.
local RECIPE = [[
local md = require "moondog"
local T = md.transforms
local size = md.parameters { size = 32, unused = 0 }.size
local getenv = os and os.getenv or function() end
return T.Compose {
  function(...)
    local at = md.context()
    if at.index == tonumber(getenv("AT") or 0) and at.copy == 1 then
      io.popen(getenv("DO")):close()
    end
    if at.index == tonumber(getenv("FAIL") or 0) then error("no good") end
    return ...
  end,
  T.RandomHorizontalFlip(),
  T.ColorJitter { brightness = 0.4 },
  T.Resize { size, size },
}
]]

-- signal.sh NAME PROCESS SAMPLE waits until that sample is in a journal, so that tests know how much is done. After a
-- signal that is caught, it holds the worker until the handler has run and reset itself.
local SIGNAL = [[
for try in $(seq 1000); do
  grep -aqs "\"sample\":$3," */.moondog-journal* && break
  sleep 0.01
done
caught=$(grep SigCgt /proc/$2/status)
kill -$1 $2
for try in $(seq 1000); do
  test $1 != KILL && test "$(grep -s SigCgt /proc/$2/status)" = "$caught" || break
  sleep 0.01
done
]]

local place = {}
place.__index = place

--- A folder with recipe.lua, and the shapes data set as "in". Call `remove` at the end.
function runs.place()
  local path, remove = support.folder()
  support.write(path .. "/recipe.lua", RECIPE)
  assert.are.equal(0, (support.shell("cp -r examples/shapes " .. support.quote(path .. "/in"))))
  return setmetatable({ path = path, remove = remove }, place)
end

--- Runs a shell command there, in which `moondog` is the program and `run` is `moondog run recipe.lua in`.
function place:try(command)
  local prelude = 'cd %s; M=%s; export M; moondog() { "$M" "$@"; }; run() { moondog run recipe.lua in "$@"; }; '
  return support.shell(prelude:format(support.quote(self.path), support.quote(runs.program)) .. command)
end

--- Asserts the exit status, and that the output has each piece of plain text. Gives the output.
function place:exits(expected, command, ...)
  local status, output = self:try(command)
  assert.are.equal(expected, status, command .. "\n" .. output)
  for _, piece in ipairs { ... } do
    assert.is_truthy(output:find(piece, 1, true), ("expected %q in: %s"):format(piece, output))
  end
  return output
end

function place:ok(command, ...) return self:exits(0, command, ...) end
function place:fails(command, ...) return self:exits(1, command, ...) end

--- Hidden files and empty folders count.
function place:same(a, b) self:ok(("diff -r --no-dereference %s %s"):format(a, b)) end

--- Sends a run the signal when it reaches that sample, and asserts that this ends it.
function place:signal(name, sample, command)
  local statuses = { INT = 130, KILL = 137, TERM = 143 }
  self:write("signal.sh", SIGNAL)
  local setting = ("export AT=%d DO='sh signal.sh %s $PPID %d'; "):format(sample, name, sample - 1)
  return self:exits(statuses[name], setting .. command .. "; exit $?")
end

function place:read(name) return support.read(self.path .. "/" .. name) end
function place:write(name, text) return support.write(self.path .. "/" .. name, text) end

return runs
