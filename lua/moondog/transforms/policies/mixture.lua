-- AugMix's blend of a picture with copies of it that went through chains of edits.
local F = require "moondog.functional"
local core = require "moondog.core"
local edits = require "moondog.transforms.policies.edits"
local random = require "moondog.pipeline.random"

local mixture = {}

--- The number of images or clips in a picture that is a batch, and else nil.
---@param leaf moondog.Tensor
---@return integer?
local function batch_size(leaf)
  if edits.is_label(leaf) or leaf.ndim <= (core.type(leaf) == "Video" and 4 or 3) then return nil end
  return leaf.shape[1]
end

--- The share of the original, and then of each chain.
---@param alpha number
---@param width integer
---@return number[]
local function draw_shares(alpha, width)
  local halves, shares = random.dirichlet(alpha, 2), random.dirichlet(alpha, width)
  for i, share in ipairs(shares) do shares[i] = share * halves[2] end
  table.insert(shares, 1, halves[1])
  return shares
end

--- Labels cannot follow copies that moved apart. So with labels, the first chain's moves are made once, on the
--- whole sample, and the chains keep only their changes of colour.
---@param leaves moondog.Tensor[]
---@param alpha number
---@param width integer the number of chains
---@param depth integer the edits of each; below 1 for one to three
---@param draw_edit fun(): moondog.Edit
---@return table
function mixture.draw(leaves, alpha, width, depth, draw_edit)
  local drawn, has_labels, pictures = { shared = {}, chains = {}, shares = {} }, false, 1
  for _, leaf in ipairs(leaves) do
    has_labels, pictures = has_labels or edits.is_label(leaf), math.max(pictures, batch_size(leaf) or 1)
  end
  for i = 1, pictures do drawn.shares[i] = draw_shares(alpha, width) end
  for i = 1, width do
    drawn.chains[i] = {}
    for _ = 1, depth > 0 and depth or random.integer(1, 3) do
      local edit = draw_edit()
      if not (has_labels and edits.moves(edit)) then
        table.insert(drawn.chains[i], edit)
      elseif i == 1 then
        table.insert(drawn.shared, edit)
      end
    end
  end
  return drawn
end

--- Sums in floats, so that integer pixels are cut down only once.
---@param self table
---@param picture moondog.Tensor
---@param chains moondog.Edit[][]
---@param shares number[]
---@return moondog.Tensor
local function mix(self, picture, chains, shares)
  local dtype = picture.dtype == "float64" and "float64" or "float32"
  -- Unscaled levels are truncated, as torchvision's are. Only integers that float32 cannot hold are scaled.
  local scale = not picture:is_floating_point() and core.require_range("AugMix", picture)[2] > 1 << 24
  local sum, total = F.to_dtype(picture, dtype, scale), shares[1]
  for i, chain in ipairs(chains) do
    total = total + shares[i + 1]
    if total > 0 then
      sum = F.blend(sum, F.to_dtype(edits.apply(self, picture, chain), dtype, scale), shares[i + 1] / total)
    end
  end
  return F.to_dtype(sum, picture.dtype, scale)
end

---@param self table
---@param leaf moondog.Tensor
---@param drawn table from `mixture.draw`
---@return moondog.Tensor
function mixture.apply(self, leaf, drawn)
  leaf = edits.apply(self, leaf, drawn.shared)
  if edits.is_label(leaf) or core.type_names[core.type(leaf)] == "custom" then return leaf end
  if (batch_size(leaf) or 1) <= 1 then return mix(self, leaf, drawn.chains, drawn.shares[1]) end
  local mixed = {}
  for i = 1, #leaf do mixed[i] = mix(self, core.wrap(leaf[i], leaf), drawn.chains, drawn.shares[i]) end
  return core.wrap(core.tensor_functions.stack(mixed), leaf)
end

return mixture
