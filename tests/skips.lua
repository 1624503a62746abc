-- A helper for busted that notes each pending test for scripts/skips.
local busted = require "busted"

local reasons = {}

busted.subscribe({ "pending" }, function(test, _, message)
  reasons[test] = tostring(message):gsub("^.-:%d+: ", "")
  return nil, true
end)

busted.subscribe({ "test", "end" }, function(test, _, status)
  local path = os.getenv("MOONDOG_SKIPS")
  if status == "pending" and path then
    local list <close> = assert(io.open(path, "a"))
    list:write(("%s (%s: %s)\n"):format(reasons[test] or "not written", test.trace.short_src, test.name))
  end
  return nil, true
end)
