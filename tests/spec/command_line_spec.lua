-- What holds for every command: how values follow options, and that output which is lost is a failure.
local runs = require "runs.support"

describe("every command", function()
  local here
  before_each(function() here = runs.place() end)
  after_each(function() here.remove() end)

  it("takes no word with a dash for a value", function()
    local before = here:ok("ls -A")
    for _, command in ipairs {
      "run -o", "run -o out --set", "moondog pack in -o", "moondog merge in -o", "moondog preview recipe.lua in -o",
      "moondog check in --split", "moondog bench recipe.lua in --device", "moondog repl --split", "moondog -e",
      "moondog --memory",
    } do
      for _, word in ipairs { "-q", "--seed=3", "--help", "--", "-", "-x.png", "-inf", "-1x" } do
        here:exits(2, command .. " " .. word .. " < /dev/null", "needs a value")
      end
    end
    assert.are.equal(before, here:ok("ls -A"))
  end)

  it("takes a number, or what follows =", function()
    here:ok("run --seed -3 -o=-a && run --seed=-3 --output=-b")
    here:same("./-a", "./-b")
    here:exits(2, "run -o out --memory -.5e1", "must be a number from")
    assert.are.equal("1\n", here:ok("moondog -e='--[[ first ]] a = 1' -e 'print(a)'"))
  end)

  it("leaves the words after a script to the script", function()
    here:write("words.lua", "print(...)")
    assert.are.equal("-e\t--help\t-\n", here:ok("moondog --time-limit=9 words.lua -e --help -"))
  end)

  it("fails if its standard output is lost", function()
    for _, command in ipairs {
      "moondog --help", "moondog --version", "run --help", "run -o out", "moondog pack in -o packed",
      "run -q --shard 1/1 -o shard && moondog merge shard", "moondog check in", "moondog check in --json",
      "moondog bench recipe.lua in --seconds 0.01", "moondog bench recipe.lua in --seconds 0.01 --json",
      "moondog -e 'print(1)'", "moondog -e 'io.write(1)'", "moondog -e 'print(1) os.exit(0)'",
      "moondog -e 'io.write(1) os.exit(true, true)'", "moondog --sandbox -e 'print(1)'", "echo 1 + 1 | moondog",
    } do
      here:fails(command .. " > /dev/full", "cannot write the standard output")
    end
    here:ok("run -q -o quiet > /dev/full && run -q -o closed >&-")
    here:write("talks.lua", "return function(...) print(1) return ... end")
    here:fails("moondog run talks.lua in -q -o talked >&-", "cannot write the standard output")
    here:fails([[moondog -e 'io.output("/dev/full") io.write(1)']], "cannot write a file that the script left open")
  end)

  it("keeps the earlier file if it cannot write the new one", function()
    local lua = [[moondog -e 'md = require "moondog" image = md.read_image "in/images/night_1.jpg" %s']]
    for name, command in pairs {
      ["sheet.png"] = "moondog preview recipe.lua in -o kept/sheet.png",
      ["a.png"] = lua:format 'md.write_image(image, "kept/a.png")',
      ["a.npy"] = lua:format 'md.save(image, "kept/a.npy")',
      ["b.png"] = lua:format 'md.show(image, { save = "kept/b.png" })',
      ["a.json"] = lua:format 'md.trace(md.transforms.Resize(8), image):save "kept/a.json"',
    } do
      here:ok("rm -rf kept && mkdir kept && echo good > kept/" .. name)
      -- The limit on the size of files stands in for a full disk. It does not apply to the pipe.
      local limited = ("(ulimit -f 0; %s; echo status $?) 2>&1 | cat"):format(command)
      here:ok(limited, "cannot write kept/" .. name, "status 1\n")
      assert.are.equal(name .. "\ngood\n", here:ok("ls -A kept && cat kept/*"))
    end
  end)
end)
