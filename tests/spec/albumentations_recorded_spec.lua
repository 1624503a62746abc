-- `A` against what tests/recorded/albumentations/record.py recorded from Albumentations. That file describes the cases.
local A = require "moondog.albumentations"
local md = require "moondog"
local support = require "support"

local F = md.functional

local FOLDER, DRAWS, RECORDED_DRAWS = "tests/recorded/albumentations/", 150, 400
local STATISTICS = {
  "height", "width", "mean of red", "mean of green", "mean of blue", "deviation", "mean change",
  "deviation of the change", "percentage changed", "roughness", "roughness of the change", "change of colour",
}

local function read_json(name) return md.records.parse_json(support.read(FOLDER .. name .. ".json")) end

local function read_input(name) return md.Image(md.load(("%sinputs/%s.npy"):format(FOLDER, name))) end

local function in_levels(picture) return picture:as_tensor():float() * (picture.dtype == "uint8" and 1 or 255) end

local function roughness(values, dim)
  local length = values:size(dim) - 1
  return (values:narrow(dim, 2, length) - values:narrow(dim, 1, length)):abs():mean()
end

local function describe_result(result, given)
  result, given = in_levels(result), in_levels(given)
  local change = table.concat(result.shape, " ") == table.concat(given.shape, " ") and result - given or result
  local means = result:mean { 2, 3 }
  return {
    result:size(2), result:size(3), means[1], means[1 % #means + 1], means[2 % #means + 1], result:std(),
    change:abs():mean(), change:std(), 100 * change:abs():gt(4):float():mean(), roughness(result, 3),
    roughness(change, 2), (change - change:mean(1, true)):abs():mean(),
  }
end

--- A function of the picture that calls the step with the case's further fields, if it has any.
local function with_fields(step, fields)
  if not fields then return step end
  local pipeline = A.Compose({ step }, A.BboxParams "pascal_voc")
  return function(picture)
    fields.image = picture
    return pipeline(fields).image
  end
end

local function check_pixels(case, result, expected)
  assert.are.same(expected.shape, result.shape)
  local off = (result:as_tensor():double() - expected):abs()
  -- Floats were recorded in 16 bits, which keep 11 of them.
  if result.dtype ~= "uint8" then off = (off - expected:abs() / 2048) * 255 end
  local beyond = off:gt(case.levels):double():mean()
  assert(beyond <= (case.share or 0),
    ("%.4f of the values are more than %s levels off: %.2f at most"):format(beyond, case.levels, off:max()))
end

local function check_statistics(case, step, given, recorded)
  local rows, faults = {}, {}
  for i = 1, DRAWS do rows[i] = describe_result(step(given), given) end
  local ours, chance = md.tensor(rows, { dtype = "float64" }), math.sqrt(1 / DRAWS + 1 / RECORDED_DRAWS)
  local means, deviations = ours:mean(1), ours:std(1)
  for i, name in ipairs(STATISTICS) do
    local mean, deviation = recorded[i], recorded[#STATISTICS + i]
    -- Slack is a share of the change, and not of the brightness. Albumentations often truncates, by half a level.
    local scale = (i >= 3 and i <= 6) and math.min(recorded[7], mean) or mean
    local allowed = 4 * deviation * chance + case.slack * scale + (i == 9 and 2 or 0.6)
    local spreads_alike = math.abs(deviations[i] - deviation) <= allowed + case.slack * deviation
    if not (spreads_alike and math.abs(means[i] - mean) <= allowed) then
      faults[#faults + 1] = ("%s is %.2f +- %.2f, and was recorded as %.2f +- %.2f"):format(
        name, means[i], deviations[i], mean, deviation)
    end
  end
  assert(#faults == 0, table.concat(faults, "\n"))
end

for family in select(2, support.shell("ls " .. FOLDER)):gmatch("([%w_]+)%.json") do
  describe("family " .. family .. ":", function()
    local recorded, used = md.load(FOLDER .. family .. ".npy"):double(), 0
    local function take(count)
      used = used + count
      return recorded:narrow(1, used - count + 1, count)
    end
    for number, case in ipairs(read_json(family)) do
      local shape = case.levels and take(3):long():tolist()
      local expected = shape and take(shape[1] * shape[2] * shape[3]):reshape(shape) or take(2 * #STATISTICS)
      it(("case %d, %s"):format(number, case.name), function()
        local given = read_input(case.input or shape and "picture" or "scene")
        local arguments = case.args or {}
        arguments.p = 1
        md.seed(number)
        local made, fields = A[case.name](arguments), case.fields
        if case.references then
          fields = { [made.metadata_key] = { F.to_dtype(read_input(case.references), given.dtype, true) } }
        end
        if case.overlay then fields = { [made.metadata_key] = { { image = read_input(case.overlay) } } } end
        if case.masked then fields = { mask = given[1]:gt(180):byte() } end
        local step = with_fields(made, fields)
        if shape then check_pixels(case, step(given), expected) else check_statistics(case, step, given, expected) end
      end)
    end
    assert(used == #recorded, family .. ".npy does not belong to its cases. Record it again")
  end)
end

describe("the signature of", function()
  local catalogue, bind = support.internal "moondog.args.catalogue", support.internal("moondog.args").bind
  for name, signature in pairs(read_json "inputs/signatures") do
    if rawget(A, name) then
      it(name .. " is that of Albumentations", function()
        local declarations = catalogue.find(A[name]).args
        assert.are.equal(#signature, #declarations)
        for i, parameter in ipairs(signature) do
          local declaration = declarations[i]
          assert.are.equal(parameter[1], declaration[1])
          if parameter[1] == "transforms" then -- a container without steps is a table with only its options
            assert.is_false(catalogue.is_required(declaration))
          elseif #parameter == 1 or catalogue.is_required(declaration) then
            assert.are.equal(#parameter == 1, catalogue.is_required(declaration), parameter[1])
          elseif parameter[2] or declaration.default then
            assert.are.same(bind(name, { declaration }, { [parameter[1]] = parameter[2] }), bind(name, { declaration }))
          end
        end
      end)
    end
  end
end)
