-- Contact sheets: rows of pictures, each with its labels and a caption.
local core = require "moondog.core"
local fonts = require "moondog.show.fonts"
local overlay = require "moondog.show.overlay"
local scenes = require "moondog.show.scenes"

local draw = core.draw

local sheet = {}

local PAPER, BLANK, BRIGHT, DIM, ALARM = 0x16181d, 0x2a2e36, 0xeceff4, 0x98a1b0, 0xff8a80
local PROBLEM_SHAPE = { 3, 4 }

---@class moondog.Cell
---@field scene? moondog.Scene
---@field title? string
---@field problem? string drawn in place of a scene

--- The cells of one sample. It gives one cell with a problem where there is nothing to draw.
---@param title? string
---@param ... any
---@return moondog.Cell[]
function sheet.cells(title, ...)
  local cells = {}
  for i, scene in ipairs(scenes.of(...)) do cells[i] = { scene = scene, title = title } end
  return cells[1] and cells or { { title = title, problem = "no picture" } }
end

--- The values of a call, or the message of its failure.
---@alias moondog.Outcome table|string

--- Adds the cells of a call to `row`.
---@param row moondog.Cell[]
---@param title? string
---@param outcome moondog.Outcome
function sheet.extend(row, title, outcome)
  if type(outcome) == "string" then
    row[#row + 1] = { title = title, problem = outcome }
    return
  end
  local cells = sheet.cells(title, table.unpack(outcome, 1, outcome.n or #outcome))
  table.move(cells, 1, #cells, #row + 1, row)
end

--- A trace's steps in the order in which they ended, without the containers that only pass on what is within them.
---@param trace moondog.Trace
---@return { title: string, outcome: moondog.Outcome, step: integer? }[]
function sheet.stages(trace)
  local stages, open, failed = {}, {}, nil
  local function close(depth)
    while #open >= depth do
      local position = table.remove(open)
      local step = trace.steps[position]
      failed = failed or step.failed and step.name
      if step.values and (step.kind ~= "container" or step.skipped) then
        local note = step.skipped and "skipped" or step.drew
        local title = step.name .. (note and ": " .. note or "")
        stages[#stages + 1] = { title = title, outcome = step.values, step = position }
      end
    end
  end
  for position, step in ipairs(trace.steps) do
    close(step.depth)
    open[#open + 1] = position
  end
  close(1)
  if trace.error then stages[#stages + 1] = { title = failed or "failed", outcome = tostring(trace.error) } end
  return stages
end

--- The cells of a trace's input, and then of its stages.
---@param trace moondog.Trace
---@return moondog.Cell[]
function sheet.strip(trace)
  if not trace.input then core.fail("show: a trace from a file holds no pictures. Trace the sample again") end
  local row = {}
  sheet.extend(row, "input", trace.input)
  for _, stage in ipairs(sheet.stages(trace)) do sheet.extend(row, stage.title, stage.outcome) end
  return row
end

---@param class any
---@param style moondog.Style
---@return string
local function describe_class(class, style)
  if type(class) ~= "table" then return overlay.class_name(class, style) end
  local parts = {}
  for position, weight in ipairs(class) do
    if type(weight) == "number" and weight >= 0.05 then
      parts[#parts + 1] = ("%s %.2f"):format(overlay.class_name(position - 1, style), weight)
    end
  end
  return table.concat(parts, " + ")
end

---@param scene moondog.Scene
---@param guess string
---@param style moondog.Style
---@return string
local function describe(scene, guess, style)
  local parts, picture, objects = { ("%dx%d"):format(scene.size[1], scene.size[2]) }, scene.picture, nil
  for _, group in ipairs(scene.groups) do
    local count
    for _, leaf in ipairs(group.leaves) do
      local kind = core.type(leaf)
      if kind == "BoundingBoxes" or kind == "Polygons" then count = #leaf end
    end
    objects = count and count + (objects or 0) or objects
  end
  if objects then parts[#parts + 1] = ("%d object%s"):format(objects, objects == 1 and "" or "s") end
  parts[#parts + 1] = scene.legend and fonts.printable(scene.legend)
  if scene.class then parts[#parts + 1] = describe_class(scene.class, style) end
  if picture and (picture.dtype ~= "uint8" or guess ~= "") then
    parts[#parts + 1] = picture.dtype .. (guess == "" and "" or " (" .. guess .. ")")
  end
  return table.concat(parts, ", ")
end

---@param panel table
---@param text string
---@param font moondog.Font
local function paragraph(panel, text, font)
  text = fonts.printable(text)
  for top = font.gap, panel[5] - font.line, font.line do
    if text == "" then return end
    local line, rest = fonts.split(font, text, panel[4] - 2 * font.gap)
    if rest ~= "" then line = line:match("^(.+ )") or line end
    font.write(panel, font.gap, top, line, ALARM)
    text = text:sub(#line + 1)
  end
end

---@param cell moondog.Cell
---@param size integer
---@return integer width, integer height
local function extent(cell, size)
  local height, width = table.unpack(cell.scene and cell.scene.size or PROBLEM_SHAPE)
  local zoom = size / math.max(height, width)
  return math.max(math.floor(width * zoom + 0.5), 1), math.max(math.floor(height * zoom + 0.5), 1)
end

--- `place` has the cell's width, and its row's height with the captions.
---@param place table
---@param cell moondog.Cell
---@param style moondog.Style
local function draw_cell(place, cell, style)
  local font, scene = style.font, cell.scene
  local width, height = extent(cell, style.size)
  local panel, top = { place[1], place[2], place[3], width, height }, height + font.margin
  local function caption(text, color)
    font.write(place, 0, top, fonts.shorten(font, text, place[4]), color)
    top = top + font.line
  end
  draw.rect(panel, 0, 0, width, height, BLANK)
  if cell.title then caption(cell.title, BRIGHT) end
  if not scene then
    paragraph(panel, cell.problem or "", font)
    return
  end
  local guess = scene.picture and draw.picture(panel, scene.picture) or ""
  overlay.draw(panel, scene, style)
  caption(scene.warning or describe(scene, guess, style), scene.warning and ALARM or DIM)
end

--- Breaks each row of more than `columns` cells into even parts.
---@param rows moondog.Cell[][]
---@param columns integer
---@return moondog.Cell[][]
function sheet.wrap(rows, columns)
  local wrapped = {}
  for _, cells in ipairs(rows) do
    local count = math.ceil(#cells / math.ceil(#cells / columns))
    for first = 1, #cells, count do
      wrapped[#wrapped + 1] = { table.unpack(cells, first, math.min(first + count - 1, #cells)) }
    end
  end
  return wrapped
end

--- The height of the tallest picture, as a share of the style's size.
---@param rows moondog.Cell[][]
---@return number
function sheet.tallest_share(rows)
  local size, tallest = 1000, 1
  for _, row in ipairs(rows) do
    for _, cell in ipairs(row) do tallest = math.max(tallest, select(2, extent(cell, size))) end
  end
  return tallest / size
end

---@param rows moondog.Cell[][]
---@param style moondog.Style
---@return moondog.Tensor
function sheet.draw(rows, style)
  local font, gap = style.font, style.font.gap
  local widths, heights, width, height = {}, {}, gap, gap
  for r, row in ipairs(rows) do
    for c, cell in ipairs(row) do
      local w, h = extent(cell, style.size)
      widths[c] = math.max(widths[c] or style.size * 2 // 3, w)
      heights[r] = math.max(heights[r] or 0, h + font.margin + (cell.title and 2 or 1) * font.line)
    end
    height = height + heights[r] + gap
  end
  for _, w in ipairs(widths) do width = width + w + gap end

  local paper = core.tensor_functions.zeros({ 3, height, width }, { dtype = "uint8" })
  draw.rect({ paper, 0, 0, width, height }, 0, 0, width, height, PAPER)
  local y = gap
  for r, row in ipairs(rows) do
    local x = gap
    for c, cell in ipairs(row) do
      draw_cell({ paper, x, y, widths[c], heights[r] }, cell, style)
      x = x + widths[c] + gap
    end
    y = y + heights[r] + gap
  end
  return core.Image(paper)
end

return sheet
