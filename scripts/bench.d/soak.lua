-- Runs loaders over good and damaged files, and fails if resident memory grows:
--   moondog scripts/bench.d/soak.lua MINUTES [DEVICE]
-- What glibc keeps of freed memory takes tens of thousands of images to level off, so give it five minutes or more.
local md = require "moondog"

local minutes, device = tonumber(arg[1] or ""), arg[2]
if not minutes or minutes <= 0 then
  io.stderr:write("usage: moondog soak.lua MINUTES [DEVICE]\n")
  os.exit(2)
end

local SHAPES = (arg[0]:match(".*/") or "") .. "../../examples/shapes"
local READINGS = 20
local MOST_GROWTH = 0.03 -- from the second quarter of the run to the last; the pools fill in the first

local function shell(format, ...)
  local quoted = {}
  for i, word in ipairs { ... } do quoted[i] = "'" .. word:gsub("'", "'\\''") .. "'" end
  local pipe = assert(io.popen(format:format(table.unpack(quoted))))
  local line = pipe:read("l")
  assert(pipe:close())
  return line
end

local function read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

local function write(path, bytes)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(bytes))
end

local function resident_mib() return tonumber(read("/proc/self/status"):match("VmRSS:%s*(%d+)")) / 1024 end

local DAMAGES = {
  function(bytes) return bytes:sub(1, math.random(#bytes - 1)) end,
  function(bytes) return bytes:sub(1, math.random(0, 200)) end,
  function(bytes) return bytes:sub(math.random(4, 200)) end,
  function(bytes)
    local at = math.random(#bytes - 64)
    return bytes:sub(1, at) .. ("\255"):rep(64) .. bytes:sub(at + 65)
  end,
}

--- Class folders of JPEGs and PNGs of many sizes, of which every seventh is damaged; and a copy of the shapes.
local function make_data(folder)
  md.seed(1)
  local shapes = md.dataset(SHAPES .. "/images", { kind = "images" })
  for i = 1, 280 do
    local size, format = { math.random(100, 600), math.random(100, 600) }, i % 10 == 0 and "png" or "jpeg"
    local bytes = md.encode_image(md.functional.resize(shapes:get(i % #shapes + 1), size), format)
    if i % 7 == 0 then bytes = DAMAGES[i // 7 % #DAMAGES + 1](bytes) end
    if i <= 3 then shell("mkdir -p %s", folder .. "/classes/" .. i % 3) end
    write(("%s/classes/%d/%d.%s"):format(folder, i % 3, i, format), bytes)
  end
  shell("cp -r %s %s", SHAPES, folder .. "/shapes")
  local victim = folder .. "/shapes/images/night_3.jpg"
  write(victim, DAMAGES[1](read(victim)))
end

local totals = { images = 0, skipped = 0, failed = 0 }

local function count_skip() totals.skipped = totals.skipped + 1 end

local function run_epoch(loader, most_batches)
  for _ = 1, most_batches or math.huge do
    local ok, images = pcall(loader.next, loader)
    if ok and not images then return end
    totals.failed = totals.failed + (ok and 0 or 1)
    totals.images = totals.images + (ok and #images or 0)
  end
end

--- Gives a function that does one round: of two lasting loaders, and of one that is made, left early and closed.
local function open_loaders(folder)
  local classes = md.dataset(folder .. "/classes")
  local classify = md.loader(classes, "randaugment", {
    batch_size = 32, shuffle = true, cache = "20M", on_error = count_skip, device = device,
    batch_recipe_source = 'return require("moondog").transforms.CutMix { num_classes = 3 }',
  })
  local detect = md.loader(folder .. "/shapes/annotations/instances.json", "yolo", {
    batch_size = 4, shuffle = true, collate = "pad", on_error = count_skip, device = device,
    parameters = { size = 320 },
  })
  return function(round)
    run_epoch(classify)
    for _ = 1, 4 do run_epoch(detect) end
    if round % 5 ~= 0 then return end
    classify:set_epoch(round * 2)
    local options = { batch_size = 4, shuffle = true, seed = round, device = device }
    local brief <close> = md.loader(classes, "contrastive", options)
    run_epoch(brief, 8)
  end
end

local function median(values, first, last)
  local part = table.move(values, first, last, 1, {})
  table.sort(part)
  return part[(#part + 1) // 2]
end

local folder = shell("mktemp -d")
local _ <close> = setmetatable({}, { __close = function() shell("rm -r %s", folder) end })
make_data(folder)
local do_round, round = open_loaders(folder), 0

print(("%8s %10s %9s %9s %13s"):format("seconds", "images", "skipped", "failed", "resident MiB"))
local began, readings = os.time(), {}
for reading = 1, READINGS do
  local lately = {} -- a median, since how many batches are waiting varies from moment to moment
  repeat
    round = round + 1
    do_round(round)
    lately[#lately + 1] = resident_mib()
  until os.time() - began >= minutes * 60 * reading / READINGS
  readings[reading] = median(lately, 1, #lately)
  print(("%8d %10d %9d %9d %13.1f"):format(os.time() - began, totals.images, totals.skipped, totals.failed,
    readings[reading]))
  io.stdout:flush()
end

local early = median(readings, READINGS // 4 + 1, READINGS // 2)
local late = median(readings, READINGS * 3 // 4 + 1, READINGS)
print(("resident memory: %.1f MiB in the second quarter, %.1f MiB in the last"):format(early, late))
assert(totals.images > 0 and totals.skipped > 0 and totals.failed > 0, "the run did not meet both good and bad samples")
assert(late <= early * (1 + MOST_GROWTH), "resident memory grew")
