-- Reads CSV and TSV as spreadsheets save them. libcsv splits the cells. This file finds the separator and the
-- header, and tells numbers from text column by column.
local fault = require("moondog.records.faults").public
local files = require("moondog.records.files").public
local native = require("moondog.core").records
local path = require("moondog.records.paths").public

---@class moondog.Table
---@field [integer] table<string|integer, string|number> each row's cells by column; empty ones are nil
---@field columns (string|integer)[] names in lower case with "_" for spaces, or else positions
---@field places string[] "FILE:LINE" of each row

local SEPARATORS = { "\t", ";", "|", "," } -- a comma is the likeliest to stand within cells, so it loses a tie
local SAMPLE_BYTES = 1 << 16
local BLANKS = { na = true, ["n/a"] = true, ["#n/a"] = true, nan = true, null = true, none = true, ["-"] = true }

---@param cells string[]
---@return integer count of the cells that hold anything
---@return integer last the position of the last of them
local function count_filled(cells)
  local count, last = 0, 0
  for i, cell in ipairs(cells) do
    if cell ~= "" then count, last = count + 1, i end
  end
  return count, last
end

--- The one by which the most rows have one number of cells.
---@param text string
---@return string
local function find_separator(text)
  local best, most = ",", 0
  for _, separator in ipairs(SEPARATORS) do
    local rows, tally = native.parse_csv(text:sub(1, SAMPLE_BYTES), "", separator, true), {}
    for _, cells in ipairs(rows) do
      if #cells > 1 and count_filled(cells) > 0 then
        tally[#cells] = (tally[#cells] or 0) + 1
        if tally[#cells] > most then best, most = separator, tally[#cells] end
      end
    end
  end
  return best
end

---@param name string
---@return string
local function column_key(name) return (name:lower():gsub("\u{a0}", " "):gsub("^#? *", ""):gsub(" +$", ""):gsub(" +",
  "_")) end

--- Titles above the header have fewer cells than the rows of the table.
---@param rows string[][]
---@param is_header? fun(names: string[]): boolean
---@return integer?
local function find_header(rows, is_header)
  local fullest = 0
  for i = 1, math.min(#rows, 50) do
    local keys = {}
    for column, cell in ipairs(rows[i]) do keys[column] = column_key(cell) end
    if is_header and is_header(keys) then return i end
    fullest = math.max(fullest, (count_filled(rows[i])))
  end
  for i, cells in ipairs(rows) do
    -- pandas leaves the name of its index empty.
    if count_filled(cells) >= fullest - (cells[1] == "" and fullest > 2 and 1 or 0) then return i end
  end
end

---@param header string[]
---@param where string
---@return (string|integer)[]
local function name_columns(header, where)
  local columns, seen = {}, {}
  for i, name in ipairs(header) do
    local key = column_key(name)
    if seen[key] then fault.fail(where, 'has two columns called "%s"', name) end
    columns[i], seen[key] = key ~= "" and key or i, key ~= "" or nil
  end
  return columns
end

--- Which mark is the decimal one: what some cell proves, else what goes with the separator. Nil where only
--- guessing could tell.
---@param rows string[][]
---@param first integer
---@param separator string
---@return string?
local function find_decimal_mark(rows, first, separator)
  for i = first, #rows do
    for _, cell in ipairs(rows[i]) do
      local whole, mark, fraction = cell:match("^[-+]?(%d+)([.,])(%d+)$")
      if whole and (#fraction ~= 3 or #whole > 3 or whole == "0") then return mark end
    end
  end
  return separator == "," and "." or nil
end

--- French and Swiss spreadsheets set thousands apart by a space or an apostrophe. A plain space counts only before a
--- decimal part, since "12 345" may be two numbers, as in run lengths.
---@param cell string
---@return string
local function without_group_marks(cell)
  local marked = cell:gsub("\u{a0}", "'"):gsub("\u{202f}", "'"):gsub("\u{2019}", "'")
  if marked:find("[.,]%d+$") then marked = marked:gsub(" ", "'") end
  local is_grouped = marked:gsub("^[-+]?[1-9]%d?%d?'", "'"):gsub("'%d%d%d", ""):gsub("^[.,]%d+$", "") == ""
  return is_grouped and (marked:gsub("'", "")) or cell
end

--- Gives false for a number that may as well have a thousands separator, such as 1,234.
---@param cell string
---@param decimal? string
---@return number|false|nil
local function to_number(cell, decimal)
  if cell:find("^[1-9]%d?%d?$") then return tonumber(cell) end -- the commonest, and the same in every locale
  if cell:find("^[-+]?%d%d?%d?[ '\xc2\xe2]") then cell = without_group_marks(cell) end
  if not cell:find("^[-+]?[%d.,]+[eE]?[-+]?%d*$") or cell:find("^0%d") then return nil end -- 007 is a name
  local mark, groups = cell:match("^[-+]?[1-9]%d?%d?([.,])(%d%d%d.*)")
  local is_grouped = mark and (groups:gsub("^%d%d%d", ""):gsub("%" .. mark .. "%d%d%d", ""):gsub("^[.,]%d+$", "")) == ""
  if is_grouped and (#groups > 3 or decimal and mark ~= decimal) then
    cell = cell:gsub("%" .. mark, "")
  elseif is_grouped and mark == "," and not decimal then
    return false
  end
  local number = tonumber((cell:gsub(",", ".")))
  -- An id of twenty digits would lose some of them as a float.
  return (math.type(number) == "integer" or cell:find("[.,eE]")) and number or nil
end

--- A column of nothing but numbers and blanks holds numbers.
---@param sheet moondog.Table
---@param column string|integer
---@param decimal? string
local function convert_column(sheet, column, decimal)
  local numbers, doubtful = {}, nil
  for i, row in ipairs(sheet) do
    local cell = row[column] --[[@as string?]]
    local number = cell and to_number(cell, decimal)
    if number == false then doubtful = doubtful or i end
    if number == nil and cell and not BLANKS[cell:lower()] then return end
    numbers[i] = number
  end
  if doubtful then
    fault.fail(sheet.places[doubtful], 'there is no telling whether the comma of "%s" is a decimal one. Save the '
      .. "numbers with a decimal point, and without thousands separators", sheet[doubtful][column])
  end
  if next(numbers) == nil then return end
  for i, row in ipairs(sheet) do row[column] = numbers[i] end
end

-- row.ImageId finds the column "imageid".
local any_spelling = {
  __index = function(row, name) return type(name) == "string" and rawget(row, column_key(name)) or nil end,
}

---@class moondog.CsvOptions
---@field separator? string
---@field header? false|fun(names: string[]): boolean tells the header's row; false if there is none
---@field text? true|string[] the columns whose numbers stay text, such as ids

---@param file string
---@param options? moondog.CsvOptions
---@return moondog.Table
local function read_csv(file, options)
  options = options or {}
  local text = files.read_text(file)
  local stated, rest = text:match('^"?sep=(.)"?()\r?\n') -- Excel's own way to name the separator
  text = stated and text:sub(rest) or text
  local separator = options.separator or stated or find_separator(text)
  local rows, lines = native.parse_csv(text, path.full_path(file), separator, false)
  local at = options.header ~= false and find_header(rows, options.header or nil) or 0
  local header = rows[at] or {}
  local sheet = { columns = name_columns(header, ("%s:%d"):format(file, lines[at] or 1)), places = {} }
  local columns, repeated = sheet.columns, table.concat(header, "\0")
  for i = at + 1, #rows do
    local cells, where = rows[i], file .. ":" .. lines[i]
    local count, last = count_filled(cells)
    if at > 0 and last > #header then
      fault.fail(where, 'has %d cells, and the header %d. A cell with a "%s" in it needs quotes', last, #header,
        separator)
    elseif count > 0 and not (cells[1] == header[1] and table.concat(cells, "\0") == repeated) then
      local row = {}
      for column = 1, last do
        columns[column] = columns[column] or column
        if cells[column] ~= "" then row[columns[column]] = cells[column] end
      end
      sheet[#sheet + 1], sheet.places[#sheet + 1] = row, where
    end
  end
  if options.text ~= true then
    local stays, decimal = {}, find_decimal_mark(rows, at + 1, separator)
    for _, name in ipairs(options.text --[[@as string[]?]] or {}) do
      stays[type(name) == "string" and column_key(name) or name] = true
    end
    for _, column in ipairs(columns) do
      if not stays[column] then convert_column(sheet, column, decimal) end
    end
  end
  for _, row in ipairs(sheet) do setmetatable(row, any_spelling) end
  return sheet
end

return { public = { read_csv = read_csv } }
