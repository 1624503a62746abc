-- Finds where a piece of code takes the pixels of an object, by painting them.
--
-- The code is called once on dimmed pictures, and once for each marker on the same pictures with that marker in white,
-- always with the same random numbers. Where the two results differ, the marker has landed. So it does not matter what
-- the code does to colours, and noise and other samples cancel out.
local alignment = require "moondog.sample.alignment"
local core = require "moondog.core"
local extents = require "moondog.audit.extents"
local recipe = require "moondog.recipe"
local sample = require "moondog.sample"

local markers = {}

-- Shares of the way from black to white. The dimmed picture keeps some contrast, for steps that stretch it.
local DARKEST, CONTRAST, MARKER = 0.1, 0.3, 0.95
-- Shares of the greatest difference: above the first a pixel is surely the marker's, and below the second surely not.
local CORE, HALO = 0.6, 0.05

--- Where a marker has landed.
---@class moondog.Landing
---@field core moondog.Tensor H x W of bools
---@field halo moondog.Tensor

---@class moondog.MarkerCanvas
---@field scene moondog.AuditScene
---@field picture_path string in the scene's result
---@field labels_path string
---@field dimmed table<integer, table<integer, moondog.Tensor>> by source and by picture
---@field picture moondog.Tensor the result without a marker, as floats
---@field labels moondog.Tensor its labels
---@field reaches table<integer, moondog.Tensor|false> by source
local Canvas = {}
Canvas.__index = Canvas

---@param picture moondog.Tensor
---@return number black, number span
local function scale_of(picture)
  ---@type any[]
  local range = picture.range
    or { math.min(picture:min() --[[@as number]], 0), math.max(picture:max() --[[@as number]], 1) }
  local black = type(range[1]) == "table" and math.max(table.unpack(range[1])) or range[1]
  local white = type(range[2]) == "table" and math.min(table.unpack(range[2])) or range[2]
  return black, white - black
end

--- The picture with its levels taken to `start + level * slope`, and with its type and range.
---@param picture moondog.Tensor
---@param start number
---@param slope number
---@return moondog.Tensor
local function relevel(picture, start, slope)
  local black, span = scale_of(picture)
  local copy = picture:clone()
  copy:copy_((picture:float() - black) * slope + (black + start * span))
  return copy
end

--- Calls the code with the pictures of its sources replaced. Source 1 is its sample, and the others are drawn.
---@param paint fun(picture: moondog.Tensor, source: integer, position: integer): moondog.Tensor
---@return moondog.Tensor? picture as floats; nil if the code fails on such pictures
---@return moondog.Tensor? labels
function Canvas:call(paint)
  local source = 0
  local function painted(...)
    source = source + 1
    local survey = alignment.look(...)
    for slot, leaf in ipairs(survey.opened.leaves) do sample.replace(survey.opened, slot, leaf:clone()) end
    for position, field in ipairs(survey.pictures) do
      rawset(field.holder, field.key, paint(field.value, source, position))
    end
    return sample.close(survey.opened)
  end
  local _ <close> = recipe.filter_draws(painted)
  local given = self.scene.sources[1].opened.values
  local ok, survey = pcall(function()
    return alignment.look(self.scene.run(painted(table.unpack(given, 1, given.n))))
  end)
  if not ok then return nil end
  local found = {}
  for _, field in ipairs(survey.fields) do
    if core.type(field.value) then found[sample.path_to(survey.opened, field)] = field.value end
  end
  local picture = found[self.picture_path]
  return picture and picture:as_tensor():float(), found[self.labels_path]
end

---@param picture moondog.Tensor
---@param source integer
---@param position integer
---@return moondog.Tensor
function Canvas:dim(picture, source, position)
  local known = self.dimmed[source] or {}
  self.dimmed[source], known[position] = known, known[position] or relevel(picture, DARKEST, CONTRAST)
  return known[position]:clone()
end

--- How much each pixel of the result changes. Nil if the labels change too, as when the code looks for bright pixels.
---@param paint fun(picture: moondog.Tensor, source: integer, position: integer): moondog.Tensor
---@return moondog.Tensor?
function Canvas:difference(paint)
  local picture, labels = self:call(paint)
  if not (picture and labels and labels:equal(self.labels) and picture:numel() == self.picture:numel()) then
    return nil
  end
  local planes = (picture - self.picture):abs():nan_to_num(0, 0, 0):reshape(-1, picture:size(-2), picture:size(-1))
  return planes:amax(1) --[[@as moondog.Tensor]]
end

--- How much each pixel of the result changes when all of a source is turned from dark to bright.
---@param source integer
---@return moondog.Tensor|false
function Canvas:reach(source)
  if self.reaches[source] == nil then
    self.reaches[source] = self:difference(function(picture, own, position)
      return own == source and relevel(picture, MARKER, -CONTRAST) or self:dim(picture, own, position)
    end) or false
  end
  return self.reaches[source]
end

--- Paints one marker. Gives nil if the result does not show it, or changes all over.
---@param source integer
---@param plane moondog.Tensor its pixels in that source, H x W of bools
---@return moondog.Landing?
function Canvas:land(source, plane)
  local change = self:difference(function(picture, own, position)
    local dimmed = self:dim(picture, own, position)
    if own == source and picture:size(-2) == plane:size(1) and picture:size(-1) == plane:size(2) then
      local black, span = scale_of(picture)
      local white = black + MARKER * span
      dimmed:masked_fill_(plane, picture:is_floating_point() and white or math.floor(white))
    end
    return dimmed
  end)
  local peak = change and change:max() or 0
  if not change or peak <= HALO * (self.picture:max() - self.picture:min()) then return nil end
  -- A step on contrast moves all pixels a little when the mean changes.
  local usual = change[{ { 1, -1, 4 }, { 1, -1, 4 } }]:median()
  local floor = usual < peak / 2 and usual or 0
  local halo = change:gt(floor + HALO * (peak - floor))
  local around = extents.of_plane(halo)
  if not around or (around[3] - around[1]) * (around[4] - around[2]) > 0.9 * halo:numel() then return nil end
  -- Steps on local contrast leave a faint echo around a marker, also if it is then erased or cropped away.
  local inner, reach = change:ge(floor + CORE * (peak - floor)), self:reach(source)
  if reach and change:masked_select(inner):sum() < reach:masked_select(inner):sum() / 2 then return nil end
  return { core = inner, halo = halo }
end

--- Whether the result shows something there that comes from none of the sources, such as a sticker. A fill is nothing.
---@param around moondog.Rectangle within the result
---@return boolean
function Canvas:shows_stranger(around)
  local top, left = math.floor(around[2]) + 1, math.floor(around[1]) + 1
  local window = { { top, math.ceil(around[4]) }, { left, math.ceil(around[3]) } }
  if window[1][2] < top or window[2][2] < left then return false end
  local is_known
  for source = 1, #self.scene.sources do
    local reach = self:reach(source)
    if not reach then return true end
    is_known = is_known and is_known | reach[window]:gt(0) or reach[window]:gt(0)
  end
  if is_known:sum() > is_known:numel() / 2 then return false end
  local height, width = self.picture:size(-2), self.picture:size(-1)
  local levels = self.picture:reshape(-1, height, width)[1]
  local unknown = levels[window]:masked_select(~is_known)
  local corners = levels[{ { 1, -1, math.max(height - 1, 1) }, { 1, -1, math.max(width - 1, 1) } }]
  local is_fill = unknown:max() == unknown:min() and corners:eq(unknown:max()):any()
  return not is_fill
end

--- Calls the code without a marker. Gives nil if that gives no such picture and labels.
---@param scene moondog.AuditScene
---@param picture moondog.Field of the scene's result
---@param labels moondog.Field
---@return moondog.MarkerCanvas?
function markers.prepare(scene, picture, labels)
  local opened = scene.result.opened
  local self = setmetatable({
    scene = scene, dimmed = {}, reaches = {},
    picture_path = sample.path_to(opened, picture), labels_path = sample.path_to(opened, labels),
  }, Canvas)
  local plain, own = self:call(function(...) return self:dim(...) end)
  if not (plain and own and core.type(own) == core.type(labels.value)) or plain:numel() == 0 then return nil end
  self.picture, self.labels = plain, own
  return self
end

return markers
