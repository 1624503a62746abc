-- Runs specs under the moondog program, from the project's folder: build/moondog tests/busted.lua [SPEC...]
package.path = "tests/spec/?.lua;" .. package.path
require("busted.runner") { standalone = false }
