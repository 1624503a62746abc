-- The rules of docs/architecture.md that a search of the source and of its object files can hold.
local support = require "support"

local function words(text)
  local list = {}
  for word in text:gmatch("%S+") do list[#list + 1] = word end
  return list
end

local function set_of(text)
  local set = {}
  for _, word in ipairs(words(text)) do set[word] = true end
  return set
end

-- A room may use itself and those before it.
local ROOMS = words [[
  runtime/os runtime/core runtime/text runtime/kernels runtime/geometry runtime/plan runtime/math runtime/codec
  runtime/ops runtime/device runtime/draw runtime/sample runtime/data
  bindings/lua bindings/engine bindings/host bindings/cli]]

local TOP_LEVEL = words [[
  .ci .clang-format .clang-tidy .gitattributes .gitignore .luacheckrc .luarc.json CHANGELOG.md CMakeLists.txt LICENSE
  README.md bindings cmake cuda docs examples lua moondog-scm-1.rockspec pyproject.toml runtime scripts tests]]

-- What any room may include: ISO C (less threads.h, which macOS lacks), the compilers' intrinsics, and our libraries.
local PORTABLE_HEADERS = set_of [[
  assert.h ctype.h errno.h fenv.h float.h inttypes.h limits.h locale.h math.h setjmp.h stdalign.h stdarg.h stdatomic.h
  signal.h stdbool.h stddef.h stdint.h stdio.h stdlib.h stdnoreturn.h string.h time.h wchar.h wctype.h
  arm_neon.h cpuid.h immintrin.h
  archive.h archive_entry.h csv.h dlpack/dlpack.h expat.h gif_lib.h histedit.h iconv.h jerror.h jpegint.h jpeglib.h
  lauxlib.h lua.h lualib.h png.h tiffio.h webp/decode.h webp/demux.h yajl/yajl_gen.h yajl/yajl_parse.h yaml.h zlib.h]]

-- The system's functions that glibc declares in ISO C's headers, where no #include gives them away.
local HIDDEN_SYSTEM_CALLS = words [[
  clock_gettime fdopen fileno kill mkdtemp mkstemp nanosleep popen realpath secure_getenv setenv sigaction strcasecmp
  strncasecmp]]

local function level_of(path)
  for level, room in ipairs(ROOMS) do
    if path:sub(1, #room + 1) == room .. "/" then return level end
  end
end

local function matches(pattern, folders)
  local _, output = support.shell(("grep -rnE --include='*.[ch]' %s %s"):format(support.quote(pattern), folders))
  return output
end

local function sorted_keys(map)
  local keys = {}
  for key in pairs(map) do keys[#keys + 1] = key end
  table.sort(keys)
  return keys
end

-- Gives uses[A][B], a symbol that the C file A takes from the C file B, as this build's object files have it.
local function uses_among_files()
  local build = support.program:match("(.*)/")
  local file_of = {}
  for object, file in support.read(build .. "/compile_commands.json"):gmatch(" %-o (CMakeFiles/[^/]+/(%S+%.c)%.o) ") do
    if level_of(file) then file_of[object] = file end
  end
  local _, listing = support.shell(("cd %s && nm -A -P -g %s"):format(support.quote(build),
    table.concat(sorted_keys(file_of), " ")))
  local home, wanted, uses = {}, {}, {}
  for object, symbol, kind in listing:gmatch("(%S+): (%S+) (%a) ") do
    if kind == "U" or kind == "w" then
      wanted[#wanted + 1] = { file_of[object], symbol }
    else
      home[symbol] = file_of[object]
    end
  end
  for _, want in ipairs(wanted) do
    local file, symbol = table.unpack(want)
    uses[file] = uses[file] or {}
    if home[symbol] then uses[file][home[symbol]] = symbol end
  end
  return uses
end

-- Describes the shortest way from `start` back to itself, if there is one.
local function circle_through(uses, start)
  local queue, way_to = { start }, { [start] = start }
  for _, file in ipairs(queue) do
    for _, used in ipairs(sorted_keys(uses[file] or {})) do
      local way = ("%s -> %s (%s)"):format(way_to[file], used, uses[file][used])
      if used == start then return way end
      if not way_to[used] then queue[#queue + 1], way_to[used] = used, way end
    end
  end
end

local function assert_no_circle(uses)
  local circles = {}
  for _, file in ipairs(sorted_keys(uses)) do circles[#circles + 1] = circle_through(uses, file) end
  assert.are.equal("", table.concat(circles, "\n"))
end

describe("the repository", function()
  it("has only its usual names at the top level", function()
    local status, files = support.shell("git ls-files")
    if status ~= 0 then return pending("library: git, and a checkout of it") end
    local names = {}
    for file in files:gmatch("[^\n]+") do names[file:match("[^/]+")] = true end
    assert.are.same(TOP_LEVEL, sorted_keys(names))
  end)
end)

describe("the rooms", function()
  it("include only what is below them", function()
    local upward, seen = {}, 0
    for file, header in matches('^# *include "', "runtime bindings"):gmatch('([^\n:]+):%d+:# *include "(.-)"') do
      seen = seen + 1
      assert.is_truthy(level_of(file), file .. " is in no room")
      if (level_of(header) or 0) > level_of(file) then upward[#upward + 1] = file .. " includes " .. header end
    end
    assert.is_true(seen > 100)
    assert.are.same({}, upward)
  end)

  it("leave the system's headers to runtime/os, whose own headers have none", function()
    local found, seen = {}, 0
    for file, header in matches("^# *include <", "runtime bindings"):gmatch("([^\n:]+):%d+:# *include <(.-)>") do
      seen = seen + 1
      local is_allowed = PORTABLE_HEADERS[header] or file:find("^runtime/os/.*%.c$")
      if not is_allowed then found[#found + 1] = file .. " includes " .. header end
    end
    assert.is_true(seen > 100)
    assert.are.equal("", table.concat(found, "\n"))
  end)

  it("leave the system's functions to runtime/os", function()
    local calls = ("\\b(%s)\\("):format(table.concat(HIDDEN_SYSTEM_CALLS, "|"))
    assert.are.equal("", matches(calls, "--exclude-dir=os runtime bindings"))
  end)

  it("have no circle of calls among their files", function()
    local uses = uses_among_files()
    assert.is_truthy(uses["runtime/core/file.c"]["runtime/os/files.c"], "the object files were not read")
    assert_no_circle(uses)
  end)

  it("keep Lua out of the runtime", function()
    assert.are.equal("", matches("#include <(lua|lauxlib|lualib)[.]h>", "runtime"))
  end)

  it("leave finalizers to the owners, which are released even when Lua skips one", function()
    local found = matches('setfield.*"__gc"|[{]"__gc"', "bindings")
    assert.are.equal("", (found:gsub("bindings/lua/base/owners%.c[^\n]*\n", "")))
  end)

  it("keep printing, exiting and the system's allocator out of the runtime", function()
    local calls = "(^|[^_a-z>.])(printf|puts|perror|exit|abort|assert|malloc|calloc|strdup)\\("
    local found = matches(calls .. "|std(out|err)\\b", "runtime")
    assert.are.equal("", (found:gsub("runtime/core/heap%.c:[^\n]* malloc%([^\n]*\n", ""))) -- the one way to it
  end)
end)
