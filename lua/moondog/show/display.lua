-- Lays cells out for where they go, a file or the terminal, and sends them there.
local core = require "moondog.core"
local fonts = require "moondog.show.fonts"
local sheet = require "moondog.show.sheet"
local terminal = require "moondog.show.terminal"

local LONE_SIZES, SHEET_SIZE, WIDEST_SHEET, NARROWEST_BLOCKS = { 384, 1024 }, 320, 2048, 24

---@param rows moondog.Cell[][]
---@return integer
local function longest(rows)
  local count = 1
  for _, row in ipairs(rows) do count = math.max(count, #row) end
  return count
end

--- A lone picture keeps its size, within reason.
---@param rows moondog.Cell[][]
---@return integer
local function usual_size(rows)
  local scene = #rows == 1 and #rows[1] == 1 and rows[1][1].scene
  if not scene then return SHEET_SIZE end
  return math.min(math.max(scene.size[1], scene.size[2], LONE_SIZES[1]), LONE_SIZES[2])
end

---@param rows moondog.Cell[][]
---@param style moondog.Style
---@return moondog.Tensor
local function draw_in_pixels(rows, style)
  style.size = style.size or usual_size(rows)
  style.font = fonts.pixels(1 + style.size // 500)
  local columns = style.columns or math.max(WIDEST_SHEET // style.size, 1)
  return sheet.draw(#rows == 1 and sheet.wrap(rows, columns) or rows, style)
end

--- As wide as the terminal allows, with each row of pictures on one screen.
---@param rows moondog.Cell[][]
---@param style moondog.Style
---@return moondog.Tensor
local function draw_in_blocks(rows, style)
  local columns, lines = terminal.size()
  local font, unit = fonts.characters(), fonts.CHARACTER_WIDTH
  rows = sheet.wrap(rows, math.max(columns // NARROWEST_BLOCKS, 1))
  local widest = (columns * unit - font.gap) // longest(rows) - font.gap
  local tallest = math.max(lines - 6, 4) * font.line / sheet.tallest_share(rows)
  style.size = math.max(math.floor(math.min(style.size or widest, widest, tallest)) // unit, 2) * unit
  style.font = font
  return sheet.draw(rows, style)
end

--- Completes `style`.
---@param rows moondog.Cell[][]
---@param style moondog.Style
---@return moondog.Tensor? sheet if the style keeps it
return function(rows, style)
  if style.keeps then return draw_in_pixels(rows, style) end
  local protocol = not style.save and (style.protocol or terminal.detect())
  if protocol then
    local image = (protocol == "blocks" and draw_in_blocks or draw_in_pixels)(rows, style)
    local is_written, reason = io.stdout:write(terminal.encoders[protocol](image, style.font.notes))
    if is_written then is_written, reason = io.stdout:flush() end
    if not is_written then error("cannot write the standard output: " .. reason, 0) end
    return
  end
  local image, path = draw_in_pixels(rows, style), style.save
  if not path then
    local reserved = os.tmpname()
    path = reserved .. ".png"
    os.remove(reserved)
    if style.check_temporary then style.check_temporary(path) end
  end
  core.write_image(image, path, 95)
  if not style.save then print(path) end
end
