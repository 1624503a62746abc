-- The table `T`, for the modules that fill or use it.
---@type table<string, function>
return {}
