local md = require "moondog"
local files = require "images.files"

local palette = ("\9\8\7\0"):rep(4)
local grey = { { 256, 2 }, { 257, 2 }, { 258, 8 }, { 262, 1 }, { 273, 8 }, { 274, 6 }, { 278, 1 }, { 279, 4 } }
local tiles = { { 256, 3 }, { 257, 3 }, { 258, 1 }, { 262, 0 }, { 322, 16 }, { 323, 16 }, { 324, 8 }, { 325, 32 } }

return {
  files.bmp(1, -2, 24, 0, "", "\1\2\3\0\4\5\6\0"),
  files.bmp(2, 2, 4, 0, palette, "\x01\0\0\0\x23\0\0\0"),
  files.bmp(4, 2, 8, 1, palette, "\0\2\1\0\3\2\0\0\0\3\1\2\3\0\0\1"),
  files.bmp(5, 2, 4, 2, palette, "\5\x12\0\0\0\3\x12\x30\0\1"),
  files.bmp(2, 1, 16, 3, ("<I4I4I4"):pack(0xf800, 0x7e0, 0x1f), "\x1f\x7c\1\2"),
  files.png(4, 2, 3, "\x14", files.chunk("PLTE", "\9\9\9\200\0\0") .. files.chunk("eXIf", files.exif(8, ">"))),
  files.tiff("\1\2\3\4", grey),
  files.tiff(("\x5a"):rep(32), tiles),
  md.encode_image(md.Image(md.ones { 5, 2, 3 }), "tiff"),
  files.gif,
  files.webp,
}
