return { require("datasets.files").exif(6) }
