-- The two ways to put words on a sheet: as pixels, or as notes for a terminal to set in its own characters.
local core = require "moondog.core"

local draw = core.draw

local fonts = {}

local DARK = 0x101216

--- Lengths are in pixels of the sheet.
---@class moondog.Font
---@field line integer the height of a line, and of a tag
---@field margin integer between a picture and its caption
---@field gap integer between pictures
---@field padding integer at each end of a tag
---@field stroke number how thick the labels' lines are drawn
---@field width fun(text: string): integer
---@field write fun(panel: table, x: number, y: number, text: string, color: integer, background?: integer)
---@field can_write fun(text: string): boolean
---@field notes moondog.Note[] all that was written

---@class moondog.Note
---@field x number
---@field y number
---@field text string
---@field color integer
---@field background? integer

--- Valid UTF-8 without control characters. Names come from files, and must not steer the terminal.
---@param text string
---@return string
function fonts.printable(text)
  if not utf8.len(text) then text = text:gsub("[\128-\255]", "?") end
  return (text:gsub("[\0-\31\127]", " "):gsub("\194[\128-\159]", " "))
end

--- The columns that a terminal gives to a character: none for an accent, two for East Asian ones and emoji.
---@param code integer
---@return integer
function fonts.columns_of(code)
  if code >= 0x300 and code < 0x370 then return 0 end
  local is_wide = code >= 0x2e80 and code < 0xd7a4 or code >= 0xff01 and code < 0xff61 or code >= 0x1f300
  return is_wide and 2 or 1
end

--- Splits off as many characters as fit `width`, but at least one.
---@param font moondog.Font
---@param text string printable
---@param width number
---@return string, string
function fonts.split(font, text, width)
  local fitting = ""
  for character in text:gmatch(utf8.charpattern) do
    if fitting ~= "" and font.width(fitting .. character) > width then break end
    fitting = fitting .. character
  end
  return fitting, text:sub(#fitting + 1)
end

--- `text`, with dots in place of what does not fit.
---@param font moondog.Font
---@param text string
---@param width number
---@return string
function fonts.shorten(font, text, width)
  text = fonts.printable(text)
  if font.width(text) <= width then return text end
  return fonts.split(font, text, width - font.width(" ...")) .. "..."
end

--- Writes dark text on a colour.
---@param font moondog.Font
---@param panel table
---@param x number
---@param y number
---@param text string
---@param color integer
function fonts.tag(font, panel, x, y, text, color) font.write(panel, x, y, text, DARK, color) end

---@param scale integer
---@return moondog.Font
function fonts.pixels(scale)
  local font = { line = (draw.text_height + 2) * scale, margin = 3 * scale, gap = 8 * scale, notes = {} }
  font.padding, font.stroke = 2 * scale, scale
  function font.width(text) return draw.text(nil, 0, 0, text, scale, DARK) end
  function font.can_write(text) return not text:find("[\194\196-\255]") end
  function font.write(panel, x, y, text, color, background)
    table.insert(font.notes, { x = x, y = y, text = text, color = color, background = background })
    if background then draw.rect(panel, x, y, font.width(text) + 2 * font.padding, font.line, background) end
    draw.text(panel, x + (background and font.padding or 0), y + scale, text, scale, color)
  end
  return font
end

--- The width of a terminal's character in the pixels of a sheet that is drawn for it. Its height is twice that.
fonts.CHARACTER_WIDTH = 3

---@return moondog.Font
function fonts.characters()
  local unit = fonts.CHARACTER_WIDTH
  local font = { line = 2 * unit, margin = unit - 1, gap = 2 * unit, padding = 0, stroke = 2, notes = {} }
  function font.width(text)
    local columns = 0
    for _, code in utf8.codes(text) do columns = columns + fonts.columns_of(code) end
    return columns * unit
  end
  function font.can_write() return true end
  function font.write(panel, x, y, text, color, background)
    x, y = panel[2] + x, panel[3] + y
    table.insert(font.notes, { x = x, y = y, text = text, color = color, background = background })
  end
  return font
end

return fonts
