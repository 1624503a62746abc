-- The reference pages, as Markdown by path.

local NOTICE = "<!-- Written by scripts/reference.lua from the declarations in the source. -->"
local CALLS = "Arguments go by position, and then by name in a last table. In the examples, `image`, `mask`, `video`, "
  .. "`boxes`, `points` and `polygons` are typed tensors, and `target` is a table with `boxes` and `labels`."

---@param text string
---@return string
local function cell(text) return (text:gsub("|", "\\|")) end

---@param surface table
---@param entry moondog.Entry
---@param lines string[]
local function add_parameters(surface, entry, lines)
  lines[#lines + 1] = "\n| parameter | type | default | meaning |\n|---|---|---|---|"
  for _, declaration in ipairs(entry.args) do
    local default = surface.is_required(declaration) and "required"
      or "`" .. surface.literal(declaration.default) .. "`"
    lines[#lines + 1] = ("| `%s` | `%s` | %s | %s |"):format(
      declaration[1], cell(surface.type_of(declaration):gsub("moondog%.", "")), default, cell(declaration.doc or ""))
  end
end

---@param surface table
---@param title string
---@param items reference.Item[]
---@return string
local function page(surface, title, items)
  local lines, links = { NOTICE, "# " .. title, "\n" .. CALLS .. "\n" }, {}
  for i, item in ipairs(items) do
    links[i] = ("[%s](#%s)"):format(item.key, item.entry.name:lower():gsub("[.:]", ""))
  end
  lines[#lines + 1] = table.concat(links, " ·\n")
  for _, item in ipairs(items) do
    local entry = item.entry
    lines[#lines + 1] = ("\n## %s\n\n%s"):format(entry.name, entry.summary)
    if entry.takes then
      lines[#lines + 1] = ("Its first argument is one of: %s."):format(table.concat(entry.takes, ", "))
    end
    if #entry.args > 0 then add_parameters(surface, entry, lines) end
    if entry.example then lines[#lines + 1] = ("\nExample: `%s`"):format(entry.example) end
    local picture = ("pictures/%s.jpg"):format(entry.name)
    local file <close> = io.open("docs/reference/" .. picture)
    if file then lines[#lines + 1] = ("\n![A scene before and after the example](%s)"):format(picture) end
  end
  return table.concat(lines, "\n") .. "\n"
end

---@param surface table
---@return string
local function methods_page(surface)
  local lines = { NOTICE, "# Tensor methods\n", "| method | meaning |", "|---|---|" }
  for _, item in ipairs(surface.methods) do
    local parameters = {}
    for i, declaration in ipairs(item.entry.args) do
      parameters[i] = declaration[1] .. (surface.is_required(declaration) and "" or "?")
    end
    lines[#lines + 1] = ("| `t:%s(%s)` | %s |"):format(item.key, table.concat(parameters, ", "),
      cell(item.entry.summary))
  end
  return table.concat(lines, "\n") .. "\n"
end

return function(surface)
  return {
    ["docs/reference/transforms.md"] = page(surface, "Transforms: `T`", surface.transforms),
    ["docs/reference/albumentations.md"] = page(surface, "Albumentations' transforms: `A`", surface.albumentations),
    ["docs/reference/functional.md"] = page(surface, "Functions on one tensor: `F`", surface.functional),
    ["docs/reference/module.md"] = page(surface, "The module: `md`", surface.module),
    ["docs/reference/methods.md"] = methods_page(surface),
  }
end
