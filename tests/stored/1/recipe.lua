local T = require("moondog").transforms

return T.Compose { T.RandomCrop(16), T.RandomHorizontalFlip() }
