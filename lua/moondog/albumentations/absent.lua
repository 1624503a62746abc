-- The names of Albumentations that `A` does not have, each with the reason and what to do.
local absent = {
  ReplayCompose = "Use A.Compose: md.trace records any pipeline, and replays it",
  TextImage = "It sets text in a font file, and moondog has one built-in font and reads no others. Use F.draw_text",
}

for name in ("CenterCrop3D CoarseDropout3D CubicSymmetry Pad3D PadIfNeeded3D RandomCrop3D ToTensor3D"):gmatch "%S+" do
  absent[name] = "It works on volumes, and moondog on pictures and clips"
end
for _, name in ipairs { "BasicTransform", "DualTransform", "ImageOnlyTransform" } do
  absent[name] = "Write a plain function, or use md.Transform"
end
for name, successor in pairs {
  Cutout = "CoarseDropout", Flip = "OneOf of the two flips", JpegCompression = "ImageCompression",
  RandomBrightness = "RandomBrightnessContrast", RandomContrast = "RandomBrightnessContrast",
} do
  absent[name] = "It is of Albumentations 1.x. Use A." .. successor
end

return absent
