-- Puts a picture on a terminal.
local F = require "moondog.functional"
local core = require "moondog.core"
local fonts = require "moondog.show.fonts"

local terminal = {}

local DIGITS = { ("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"):byte(1, 64) }
local RESET = "\27[0m"
local KITTY_CHUNK = 4096
local USUAL_CELL_WIDTH = 8

---@param bits integer
---@return integer
local function digit(bits) return DIGITS[(bits & 63) + 1] end

---@param bytes string
---@return string
local function base64(bytes)
  local missing = -#bytes % 3
  local text = (bytes .. ("\0"):rep(missing)):gsub("...", function(three)
    local n = (">I3"):unpack(three)
    return string.char(digit(n >> 18), digit(n >> 12), digit(n >> 6), digit(n))
  end)
  return text:sub(1, #text - missing) .. ("="):rep(missing)
end

--- The parameters that choose a colour. Apple's Terminal has only the 216 whose levels are 0, 95, 135 ... 255.
---@param red integer
---@param green integer
---@param blue integer
---@return string
local function color_code(red, green, blue)
  if os.getenv("TERM_PROGRAM") ~= "Apple_Terminal" then return ("2;%d;%d;%d"):format(red, green, blue) end
  local index = 0
  for _, level in ipairs { red, green, blue } do
    index = index * 6 + (level < 48 and 0 or math.max((level - 35) // 40, 1))
  end
  return ("5;%d"):format(16 + index)
end

---@param color integer 0xRRGGBB
---@return integer[]
local function levels_of(color) return { color >> 16, color >> 8 & 255, color & 255 } end

---@param text string
---@param ink integer[]
---@param background integer[]
---@return string
local function colored(text, ink, background)
  return ("\27[38;%s;48;%sm%s"):format(color_code(table.unpack(ink)), color_code(table.unpack(background)), text)
end

--- The names on a picture once more, as text that can be read at any zoom and copied.
---@param notes moondog.Note[]
---@return string
local function legend(notes)
  local parts, seen = {}, {}
  for _, note in ipairs(notes) do
    if note.background and not seen[note.text] then
      parts[#parts + 1] = colored(" " .. note.text .. " ", levels_of(note.color), levels_of(note.background)) .. RESET
      seen[note.text] = true
    end
  end
  return #parts > 0 and table.concat(parts, " ") .. "\n" or ""
end

--- Each gives the text to write for a sheet.
---@type table<string, fun(image: moondog.Tensor, notes: moondog.Note[]): string>
terminal.encoders = {}

function terminal.encoders.kitty(image, notes)
  local data, parts, columns = base64(core.encode_image(image, "png", 0)), {}, terminal.size()
  local fit = image.shape[3] > columns * USUAL_CELL_WIDTH and ("c=%d,"):format(columns) or ""
  for first = 1, #data, KITTY_CHUNK do
    parts[#parts + 1] = ("\27_G%sm=%d;%s\27\\"):format(first == 1 and "a=T,f=100,q=2," .. fit or "",
      first + KITTY_CHUNK <= #data and 1 or 0, data:sub(first, first + KITTY_CHUNK - 1))
  end
  return table.concat(parts) .. "\n" .. legend(notes)
end

function terminal.encoders.iterm2(image, notes)
  local png = core.encode_image(image, "png", 0)
  return ("\27]1337;File=inline=1;size=%d:%s\a\n"):format(#png, base64(png)) .. legend(notes)
end

--- Puts a note's characters in place of blocks. A wide one leaves the next place empty.
---@param line string[]
---@param behind integer[][] the line's pixels
---@param note moondog.Note
local function set_note(line, behind, note)
  local column = math.floor(note.x / fonts.CHARACTER_WIDTH + 0.5) + 1
  for _, code in utf8.codes(note.text) do
    local width = fonts.columns_of(code)
    if column + width - 1 > #line then return end
    if width > 0 then
      local background = note.background and levels_of(note.background) or behind[column]
      line[column] = colored(utf8.char(code), levels_of(note.color), background)
      if width == 2 then line[column + 1] = "" end
    elseif column > 1 then
      line[column - 1] = line[column - 1] .. utf8.char(code)
    end
    column = column + width
  end
end

--- Two pixels to a character: the upper in its ink, the lower in its background.
function terminal.encoders.blocks(image, notes)
  local unit = fonts.CHARACTER_WIDTH
  local rows, columns = image.shape[2] // (2 * unit), image.shape[3] // unit
  local whole = F.crop(image, 0, 0, rows * 2 * unit, columns * unit)
  local pixels, lines = F.resize(whole, { 2 * rows, columns }):permute(2, 3, 1):tolist(), {}
  for row = 1, rows do
    lines[row] = {}
    for x, upper in ipairs(pixels[2 * row - 1]) do lines[row][x] = colored("\u{2580}", upper, pixels[2 * row][x]) end
  end
  for _, note in ipairs(notes) do
    local row = math.floor(note.y / (2 * unit) + 0.5) + 1
    if lines[row] then set_note(lines[row], pixels[2 * row], note) end
  end
  for row, line in ipairs(lines) do lines[row] = table.concat(line) .. RESET .. "\n" end
  return table.concat(lines)
end

--- The protocol of the standard output, or nil if that is no terminal. tmux and screen pass on no pictures.
---@return string?
function terminal.detect()
  local name, program = os.getenv("TERM") or "", os.getenv("TERM_PROGRAM")
  if not core.draw.terminal_size() or name == "dumb" then return nil end
  if os.getenv("TMUX") or name:find("^screen") or name:find("^tmux") then return "blocks" end
  if name:find("kitty") or name:find("ghostty") then return "kitty" end
  if program == "iTerm.app" or program == "WezTerm" or os.getenv("LC_TERMINAL") == "iTerm2" then return "iterm2" end
  return "blocks"
end

--- The columns and rows of the terminal, or the usual ones.
---@return integer, integer
function terminal.size()
  local columns, rows = core.draw.terminal_size()
  if not columns or columns == 0 or rows == 0 then return 80, 40 end
  return columns, rows
end

return terminal
