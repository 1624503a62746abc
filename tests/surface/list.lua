-- Prints the public surface, a line for each name with its parameters, fields or values in order:
--   build/moondog tests/surface/list.lua > tests/surface/frozen.txt
package.path = "scripts/?.lua;" .. package.path
local md = require "moondog"
local surface = require "reference.surface"

local lines = {}

local function add(name, parts) lines[#lines + 1] = table.concat({ name, table.unpack(parts or {}) }, " ") end

local function all(text, pattern)
  local found = {}
  for match in text:gmatch(pattern) do found[#found + 1] = match end
  return found
end

local function output_of(command)
  local pipe = assert(io.popen(command))
  local text = pipe:read("a")
  assert(pipe:close())
  return text
end

local function list_lua()
  for _, name in ipairs(surface.constants) do add("lua:A." .. name) end
  for _, group in ipairs { "transforms", "albumentations", "functional", "module", "methods" } do
    for _, item in ipairs(surface[group]) do
      local names = {}
      for i, declaration in ipairs(item.entry.args) do names[i] = declaration[1] end
      add("lua:" .. item.entry.name, names)
    end
  end
  for key, value in pairs(md) do
    if type(value) ~= "function" then add("lua:md." .. key) end
  end
  for _, part in ipairs { "cuda", "records", "formats" } do
    for key in pairs(md[part]) do add(("lua:md.%s.%s"):format(part, key)) end
  end
  local classes = output_of("cd lua/moondog; cat dataset.lua loader.lua trace/init.lua")
  for class, method in classes:gmatch("\nfunction (%u%a+):([%w_]+)") do
    add(("lua:%s:%s"):format(class, method))
  end
  for _, name in ipairs(all(output_of("ls lua/recipes"), "(%S+)%.lua")) do
    local source = output_of("cat lua/recipes/" .. name .. ".lua")
    local declared = source:gsub("%-%-[^\n]*", ""):match("md%.parameters (%b{})")
    for _, parameter in ipairs(all(declared:sub(2):gsub("%b{}", ""), "([%w_]+) =")) do
      add(("recipe:%s.%s"):format(name, parameter))
    end
  end
end

local function list_c()
  local header = output_of("cat bindings/host/moondog.h"):gsub("//[^\n]*", ""):gsub("\n#[^\n]*", "")
  local function declarations(text) return (text:gsub("%s+", " "):gsub("^ ", ""):gsub(" $", ""):gsub(" ", "~")) end
  for result, name, parameters in header:gmatch("MDOG_API ([^(;]-)([%w_]+)(%b());") do
    add("c:" .. name, { declarations(result .. parameters) })
  end
  for name, parameters in header:gmatch("static inline [%w_]+ ([%w_]+)(%b())") do
    add("c:" .. name, { declarations(parameters) })
  end
  for name, body in header:gmatch("typedef enum ([%w_]+) (%b{})") do add("c:" .. name, all(body, "MDOG_[%w_]+")) end
  for name, body in header:gmatch("typedef struct ([%w_]+) (%b{})") do
    local fields = {}
    for field in body:sub(2):gmatch("([^;]+);") do fields[#fields + 1] = declarations(field) end
    add("c:" .. name, fields)
  end
end

local function list_commands()
  local help = output_of(arg[-1] .. " --help")
  for _, flag in ipairs(all(help, " (%-%-?%l[%l-]*)")) do add("flag:" .. flag) end
  for _, command in ipairs(all(help, "\n  moondog (%l+) ")) do
    add("command:" .. command)
    for flags in output_of(("%s %s --help"):format(arg[-1], command)):gmatch("\n  (%-[%l, -]+)") do
      for flag in flags:gsub("  .*", ""):gmatch("%-%-?%l[%l-]*") do add(("flag:%s:%s"):format(command, flag)) end
    end
  end
  local reads = output_of("grep -rhE --include='*.c' 'getenv|md_os_trusted_variable' runtime bindings")
  for _, name in ipairs(all(reads, '"(MOONDOG_[%u_]+)"')) do
    add("environment:" .. name)
  end
end

list_lua()
list_c()
list_commands()
for line in output_of("python3 tests/surface/list_python.py"):gmatch("[^\n]+") do add("python:" .. line) end
table.sort(lines)
for i, line in ipairs(lines) do
  if line ~= lines[i - 1] then print(line) end
end
