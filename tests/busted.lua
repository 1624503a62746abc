-- Runs specs under the moondog program, from the project's folder: build/moondog tests/busted.lua [SPEC...]
package.path = "tests/spec/?.lua;" .. package.path
table.insert(arg, 1, "--helper=tests/skips.lua")
require("busted.runner") { standalone = false }
