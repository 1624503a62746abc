local support = require "support"

describe("every public function", function()
  for _, group in ipairs { "^F%.", "^T%.", "^A%.", "^md%.", "^Tensor:", "^a " } do
    it("of " .. group .. " answers bad arguments with a result or an error of its own", function()
      local status, output = support.moondog { "tests/hostile.lua", 1, group }
      assert.are.equal(0, status, output)
      assert.is_true(tonumber(output:match("(%d+) calls, 0 slips")) > 1000)
    end)
  end
end)
