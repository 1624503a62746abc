-- Picture files that are put together byte by byte.
local files = {}

local function crc32(text)
  local crc = 0xffffffff
  for i = 1, #text do
    crc = crc ~ text:byte(i)
    for _ = 1, 8 do crc = crc >> 1 ~ (crc & 1) * 0xedb88320 end
  end
  return crc ~ 0xffffffff
end

function files.chunk(name, data) return (">I4"):pack(#data) .. name .. data .. (">I4"):pack(crc32(name .. data)) end

--- A PNG of one row, which is stored without compression.
function files.png(width, bits, color_type, row, chunks)
  local data, a, b = "\0" .. row, 1, 0
  for i = 1, #data do
    a = (a + data:byte(i)) % 65521
    b = (b + a) % 65521
  end
  return "\x89PNG\r\n\26\n" .. files.chunk("IHDR", (">I4I4BBxxx"):pack(width, 1, bits, color_type)) .. (chunks or "")
    .. files.chunk("IDAT", "\x78\1\1" .. ("<I2I2"):pack(#data, 0xffff - #data) .. data .. (">I2I2"):pack(b, a))
    .. files.chunk("IEND", "")
end

function files.exif(orientation, order)
  return (order == "<" and "II" or "MM") .. (order .. "I2I4I2I2I2I4I2xxI4"):pack(42, 8, 1, 0x112, 3, 1, orientation, 0)
end

function files.with_orientation(jpeg, orientation, order)
  local segment = "Exif\0\0" .. files.exif(orientation, order or ">")
  return jpeg:sub(1, 2) .. "\xff\xe1" .. (">I2"):pack(#segment + 2) .. segment .. jpeg:sub(3)
end

function files.bmp(width, height, bits, coding, palette, data)
  return "BM" .. ("<I4I4I4I4i4i4I2I2I4I4I4I4I4I4"):pack(0, 0, 54 + #palette, 40, width, height, 1, bits, coding,
    0, 0, 0, #palette // 4, 0) .. palette .. data
end

--- `tags` are {tag, value}, in rising order. The data starts at byte 8.
function files.tiff(data, tags)
  local entries = {}
  for i, tag in ipairs(tags) do entries[i] = ("<I2I2I4I2xx"):pack(tag[1], 3, 1, tag[2]) end
  return "II*\0" .. ("<I4"):pack(8 + #data) .. data .. ("<I2"):pack(#tags) .. table.concat(entries) .. "\0\0\0\0"
end

-- Each has one pixel.
files.gif = "GIF89a\1\0\1\0\x80\0\0\10\20\30\0\0\0!\xf9\4\1\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2\x44\1\0;"
files.webp = "RIFF\30\0\0\0WEBPVP8L\17\0\0\0\47\0\0\0\0\7P\138\42\212\163\255\129\136\232\127\0\0"

return files
