-- Makes the files of data sets, for specs and for the seeds of fuzzers: `require "datasets.files"`.
local md = require "moondog"

local files = {}

--- A picture file with a gradient in it, 40 wide and 20 high unless told otherwise.
function files.picture(format, height, width)
  height, width = height or 20, width or 40
  local ramp = md.arange(0, height * width):reshape { 1, height, width } * (250 / (height * width))
  return md.encode_image(md.Image(md.cat({ ramp, 250 - ramp, ramp / 2 }, 1):to("uint8")), format or "jpeg")
end

--- A palette PNG of 20 x 40 zeros. Each of `patches` is { value, x1, y1, x2, y2 }.
function files.mask(patches, height, width)
  local mask = md.zeros({ height or 20, width or 40 }, { dtype = "uint8" })
  for _, p in ipairs(patches) do mask[{ { p[3] + 1, p[5] }, { p[2] + 1, p[4] } }] = p[1] end
  return md.encode_image(md.Mask(mask))
end

function files.exif(orientation)
  return "MM" .. (">I2I4I2I2I2I4I2xxI4"):pack(42, 8, 1, 0x112, 3, 1, orientation, 0)
end

function files.with_orientation(jpeg, orientation)
  local segment = "Exif\0\0" .. files.exif(orientation)
  return jpeg:sub(1, 2) .. "\xff\xe1" .. (">I2"):pack(#segment + 2) .. segment .. jpeg:sub(3)
end

--- Each of `members` is { name, bytes, type flag or nil }.
function files.tar(members)
  local blocks = {}
  for _, member in ipairs(members) do
    local name, bytes, flag = table.unpack(member)
    local head = ("c100c8c8c8c12c12"):pack(name, "0000644", "0", "0", ("%011o"):format(#bytes), "0")
    local tail = ("c1c100c255"):pack(flag or "0", flag == "2" and "elsewhere" or "", "ustar\00000")
    local sum = 8 * (" "):byte()
    for char in (head .. tail):gmatch(".") do sum = sum + char:byte() end
    blocks[#blocks + 1] = head .. ("%06o\0 "):format(sum) .. tail .. bytes .. ("\0"):rep(-#bytes % 512)
  end
  return table.concat(blocks) .. ("\0"):rep(1024)
end

--- A COCO file from the JSON of its lists' elements. By default it has a.jpg, a cat (1) and a dog (2).
function files.coco(lists)
  return ('{%s"images": [%s],\n"annotations": [%s],\n"categories": [%s]}\n'):format(lists.before or "",
    lists.images or '{"id": 1, "file_name": "a.jpg", "width": 40, "height": 20}', table.concat(lists, ",\n"),
    lists.categories or '{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}')
end

--- A VOC file. Each of `objects` is { name, xmin, ymin, xmax, ymax, more XML or nil }, and gets a line from line 2.
function files.voc(objects)
  local lines = { ("<annotation><filename>%s</filename><size><width>%s</width><height>%s</height></size>%s"):format(
    objects.filename or "a.jpg", objects.width or 40, objects.height or 20, objects.more or "") }
  for _, o in ipairs(objects) do
    lines[#lines + 1] = ("<object><name>%s</name><bndbox><xmin>%s</xmin><ymin>%s</ymin><xmax>%s</xmax><ymax>%s</ymax>"
      .. "</bndbox>%s</object>"):format(o[1], o[2], o[3], o[4], o[5], o[6] or "")
  end
  return table.concat(lines, "\n") .. "\n</annotation>\n"
end

return files
