local support = require "support"

describe("scripts/skips", function()
  local function run(options, spec)
    local folder, remove = support.folder()
    finally(remove)
    support.write(folder .. "/a_spec.lua", spec)
    return support.shell(("env -u MOONDOG_SKIPS scripts/skips %s %s tests/busted.lua %s/a_spec.lua")
      :format(options, support.quote(support.program), folder))
  end

  local function skipping(reason) return ("it('reads', function() pending(%q) end)"):format(reason) end

  it("lists a test that lacks a library, and fails for it only when strict", function()
    local status, output = run("", skipping "library: GIF")
    assert.are.equal(0, status, output)
    assert.matches("== Skipped\nlibrary: GIF %(.*a_spec.lua: reads%)\n$", output)
    status, output = run("--strict", skipping "library: GIF")
    assert.are.equal(1, status)
    assert.matches("== FAILED.*\nlibrary: GIF", output)
  end)

  it("only lists a test that lacks hardware", function()
    local status, output = run("--strict", skipping "hardware: a GPU")
    assert.are.equal(0, status, output)
    assert.matches("== Skipped\nhardware: a GPU", output)
  end)

  it("is strict with a skip that gives no kind of reason", function()
    assert.are.equal(1, (run("--strict", skipping "later")))
    assert.are.equal(1, (run("--strict", "pending('reads')")))
  end)

  it("keeps the status of the tests, and lists nothing when all ran", function()
    local status, output = run("--strict", "it('reads', function() end)")
    assert.are.same({ 0 }, { status, output:match("Skipped") })
    assert.are.equal(1, (run("", "it('reads', function() error('no') end)")))
  end)

  it("hears of every skip in the C tests", function()
    assert.are.equal("", (select(2, support.shell("grep -nE '\\bskip\\(\\)' tests/c/*.c"))))
  end)
end)
