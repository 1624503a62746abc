-- Builds the Lua module from a checkout: luarocks --lua-version 5.4 make
rockspec_format = "3.0"
package = "moondog"
version = "scm-1"
source = { url = "git+file://." }
description = { summary = "An embeddable image-augmentation runtime", license = "MIT" }
supported_platforms = { "linux" }
dependencies = { "lua >= 5.4, < 5.5" }
build = {
  type = "cmake",
  variables = {
    MOONDOG_PROGRAM = "OFF",
    MOONDOG_LIBRARIES = "OFF",
    MOONDOG_CUDA = "OFF",
    MOONDOG_DATASETS = "ON",
    MOONDOG_LUA_MODULE_DIR = "$(LIBDIR)",
    CMAKE_INSTALL_PREFIX = "$(PREFIX)",
  },
  copy_directories = {},
}
