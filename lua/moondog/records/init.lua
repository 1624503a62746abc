-- md.records: what a data set that is written in Lua reads its files with. docs/own-datasets.md describes it.
--
--   paths.lua    paths, which start at the data set's folder, and looking through folders
--   files.lua    text, JSON and XML; csv.lua has tables
--   faults.lua   saying what is wrong, and checking values
--   labels.lua   classes, shapes and masks in the terms of a record
--   pictures.lua finding the pictures that annotations are about
--   start.lua    runs a data set's file, for bindings/engine/loader/scripts.c
local names = require "moondog.args.names"

---@class moondog.Object
---@field label string|integer
---@field box? number[] left, top, right and bottom
---@field rotation? number of `box` about its centre, in degrees clockwise
---@field corners? number[]|number[][] of a rotated box
---@field polygon? number[]|number[][]
---@field polygons? (number[]|number[][])[]
---@field runs? moondog.Runs
---@field instance? integer its value in the record's `instances`
---@field keypoints? number[]|number[][]
---@field crowd? boolean|integer
---@field difficult? boolean|integer
---@field fields? table<string, any>
---@field where? string
---@field [string] any

---@class moondog.Runs
---@field counts integer[]|string lengths of runs of 0 and 1 in turn
---@field size? integer[] the picture's height and width
---@field by_rows? boolean
---@field window? integer[] x, y, width and height of the part of the picture that the runs cover, by rows

---@class moondog.Record
---@field image? string|{path: string?, bytes: string}
---@field label? string|integer
---@field mask? string
---@field objects? moondog.Object[]
---@field instances? string
---@field pictures? table<string, string>
---@field fields? table<string, any>
---@field split? string
---@field image_size? integer[]
---@field output_name? string
---@field where? string
---@field error? string
---@field [string] any

---@class moondog.RecordSet
---@field records moondog.Record[]|fun(): moondog.Record?
---@field classes? string[]|table<string, integer>
---@field joints? string[]
---@field skeleton? integer[][]
---@field normalized? boolean
---@field format? string

local records = {}

names.defer(records, function()
  for _, part in ipairs { "paths", "files", "csv", "faults", "labels", "pictures" } do
    for name, fn in pairs(require("moondog.records." .. part).public) do records[name] = fn end
  end
end)

return names.guard(records, "md.records")
