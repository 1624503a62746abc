-- The table `A`, for the modules that fill or use it.
---@type table<string, any>
return {}
