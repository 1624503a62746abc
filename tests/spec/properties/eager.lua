-- Holds the results of a generator, such as graphs.lua, to those of MOONDOG_EAGER=1.
local assert = require "luassert"
local busted = require "busted"
local support = require "support"

local eager = {}

--- MOONDOG_TEST_SEED gives other cases than the usual.
eager.SEED = 100000 * tonumber(os.getenv("MOONDOG_TEST_SEED") or "0")

--- Runs Lua in another process, with the settings `env`, and gives its output.
function eager.run(code, env)
  local status, output = support.moondog { "-e", ("package.path = %q; "):format(package.path) .. code, env = env }
  assert.are.equal(0, status, output:sub(-1000))
  return output
end

--- Adds the tests to the current `describe`. `generator` names a module with a function `save`.
function eager.compare(generator, count)
  local folder, remove, listing

  local function save_results(name, env, device)
    support.write(("%s/%s/.keep"):format(folder, name), "")
    local code = "require(%q).save(%q, %d, %d, %q)"
    return eager.run(code:format(generator, folder .. "/" .. name, count, eager.SEED, device), env)
  end

  local function assert_eager_results(name, env, device)
    assert.are.equal(listing, save_results(name, env, device))
    for file in listing:gmatch "%S+" do
      assert.is_true(support.read(folder .. "/eager/" .. file) == support.read(folder .. "/" .. name .. "/" .. file),
        file .. " differs")
    end
  end

  busted.lazy_setup(function()
    folder, remove = support.folder()
    listing = save_results("eager", "MOONDOG_EAGER=1", "cpu")
  end)
  busted.lazy_teardown(function() remove() end)

  for _, level in ipairs { "generic", "avx2", "best" } do
    busted.it("give the bytes of their steps run one by one, on the CPU level " .. level, function()
      assert_eager_results(level, "MOONDOG_EAGER= MOONDOG_CPU=" .. level:gsub("best", ""), "cpu")
    end)
  end

  busted.it("give those bytes on a GPU", function()
    assert_eager_results("cuda", "MOONDOG_EAGER= " .. support.stand_in_gpu, "cuda")
  end)
end

return eager
