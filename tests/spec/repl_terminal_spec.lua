local support = require "support"

local CTRL_C, CTRL_D, UP, LEFT, ERASE_LINE = "\3", "\4", "\27[A", "\27[D", "\1\11"

describe("the REPL on a terminal", function()
  local folder, remove
  before_each(function() folder, remove = support.folder() end)
  after_each(function() remove() end)

  --- `dialogue` has texts to wait for, each followed by the keys to type then.
  local function converse(words, dialogue, expected_status)
    local command = { "TERM=xterm EDITRC=/dev/null MOONDOG_HISTORY=" .. support.quote(folder .. "/history"),
      "python3 tests/spec/terminal.py", support.quote(support.program) }
    for _, list in ipairs { words, { "::" }, dialogue } do
      for _, word in ipairs(list) do command[#command + 1] = support.quote(word) end
    end
    local status, output = support.shell(table.concat(command, " "))
    assert.are.equal(expected_status or 0, status, output)
    return output
  end

  it("prints expressions, takes several lines, survives errors and leaves on Ctrl-D", function()
    converse({}, {
      "Type help for a start.\n> ", "6 * 7\r",
      "\n42\n> ", "pipeline = T.Compose {\r",
      "\n>> ", "\tT.Resize(8) }\r",
      "\n> ", "error('bo' .. 'om')\r",
      "stdin:1: boom\n> ", "pipeline\r",
      "\nCompose { Resize { size = 8 } }\n> ", CTRL_D,
    })
  end)

  it("edits a line, and takes characters beyond ASCII", function()
    converse({}, { "> ", "13" .. LEFT .. "2\r", "\n123\n> ", "#'é' + 100\r", "\n102\n> ", "exit\r" })
  end)

  it("recalls lines, also those of an earlier session", function()
    converse({}, { "> ", "n = (n or 0) + 1; print(n * 111)\r", "\n111\n> ", UP .. "\r", "\n222\n> ", CTRL_D })
    converse({}, { "> ", UP .. "\r", "\n111\n> ", CTRL_D })
  end)

  it("completes globals, fields, methods, argument names and files", function()
    support.write(folder .. "/pictures/a cat.txt", "purr")
    converse({}, {
      "> ", "picture = md.Ima\t(md.zeros { 3, 4, 5 })\r",
      "\n> ", "pict\t:num\t()\r",
      "\n60\n> ", "picture.sha\t[3]\r",
      "\n5\n> ", "T.RandomHorizontalF\t().p\r",
      "\n0.5\n> ", "T.Resize { 4, 4, antia\tfalse }.antialias\r",
      "\nfalse\n> ", ("io.open('%s/pic\t\t'):read()\r"):format(folder),
      "\npurr\n> ", "word = 'moon'\r",
      "\n> ", "word:upp\t()\r",
      "\nMOON\n> ", "shapes = md.dataset('examples/shapes')\r",
      "\n> ", "#shapes:prob\t()\r",
      "\n0\n> ", CTRL_D,
    })
  end)

  it("lists the names that could follow, and keeps the line", function()
    local output = converse({}, {
      "> ", "T.RandomRes\t\t", "RandomResizedCrop\n", "dCrop(9).size[1]\r", "\n9\n> ", CTRL_D,
    })
    assert.matches("\nRandomResize +RandomResizedCrop\n", output)
    converse({}, { "> ", "missing.thing.\t" .. ERASE_LINE .. "1 + 1\r", "\n2\n> ", CTRL_D })
  end)

  it("stops only the running line on Ctrl-C, whatever catches the error", function()
    converse({}, {
      "> ", "kept = 17\r",
      "\n> ", "print('spin' .. 'ning') while true do end\r",
      "spinning\n", CTRL_C,
      "interrupted\n> ", "print('spin' .. 'ning') while true do pcall(function() while true do end end) end\r",
      "spinning\n", CTRL_C,
      "interrupted\n", "",
      "> ", "kept\r",
      "\n17\n> ", CTRL_D,
    })
  end)

  it("stops a kernel on Ctrl-C", function()
    converse({}, {
      "> ", "big = md.zeros { 1, 4000, 4000 } for _ = 1, 8 do big = F.gaussian_blur(big, 1999, 500) end\r",
      "\n> ", "print('blur' .. 'ring', big.ndim) print(big:sum())\r",
      "blurring\t3\n", CTRL_C,
      "interrupted\n> ", "big.shape[2]\r",
      "\n4000\n> ", CTRL_D,
    })
  end)

  it("leaves no trace recording when Ctrl-C stops it", function()
    converse({}, {
      "> ", "plain = getmetatable(T.Identity()).__call\r",
      "\n> ", "t = md.trace(T.Compose { function() print('spin' .. 'ning') while true do end end }, 1)\r",
      "spinning\n", CTRL_C,
      "interrupted\n", "",
      "> ", "getmetatable(T.Identity()).__call == plain\r",
      "\ntrue\n> ", CTRL_D,
    })
  end)

  it("drops what is being typed on Ctrl-C", function()
    converse({}, { "> ", "for i = 1, 3 do\r", "\n>> ", CTRL_C, "\n> ", "2 + 3\r", "\n5\n> ", CTRL_D })
  end)

  it("opens at a breakpoint with completion of the locals, and then gives Ctrl-C back to the script", function()
    local script = support.write(folder .. "/stop.lua", [[
local md = require "moondog"
local brightness = 1
md.breakpoint()
print("now " .. brightness)
while true do end
]])
    converse({ script }, { "debug> ", "brigh\t = 8\r", "\ndebug> ", CTRL_D, "now 8\n", CTRL_C }, 130)
  end)

  it("steps forwards and back, and draws a step", function()
    local output = converse({ "repl", "examples/demo.lua", "examples/shapes" }, {
      "\n> ", "step(T.Compose { T.CenterCrop(100), T.Resize(10) }, image, target)\r",
      "(input)", "", "step> ", "\r",
      "CenterCrop", "", "step> ", "\r",
      "Resize", "", "step> ", "b\r",
      "CenterCrop", "", "step> ", "image.shape[3]\r",
      "\n100\nstep> ", "show\r",
      "\u{2580}", "", "step> ", "q\r",
      "\n> ", "image.shape[3]\r",
      "\n320\n> ", CTRL_D,
    })
    assert.matches("sample 1 of 8", output)
  end)
end)
