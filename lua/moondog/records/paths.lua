-- Paths, and looking through folders. While a data set is read, relative paths start at its folder.
local native = require("moondog.core").records

local public = {}
local paths = { public = public, root = "" }

---@param folder string
---@param name string
---@return string
function public.join(folder, name)
  if folder == "" or folder == "." or name:sub(1, 1) == "/" then return name end
  if name == "" or name == "." then return folder end
  return folder:sub(-1) == "/" and folder .. name or folder .. "/" .. name
end

--- The path as `io.open` takes it, and as messages show it.
---@param path string
---@return string
function public.full_path(path) return public.join(paths.root, path) end

--- The reverse of full_path.
---@param path string
---@return string
function paths.within_root(path)
  local start = paths.root == "" and "./" or public.join(paths.root, "x"):sub(1, -2)
  return path:sub(1, #start) == start and path:sub(#start + 1) or path
end

---@param path string
---@return string
function public.parent(path) return path:match("^(.+)/") or path:match("^/") or "." end

---@param path string
---@return string
function public.base(path) return path:match("^.*[/\\](.*)") or path end

--- The file's name without its extension.
---@param path string
---@return string
function public.stem(path)
  local base = public.base(path)
  return base:match("^(.+)%.") or base
end

--- In lower case and without its dot.
---@param path string
---@return string
function public.extension(path) return (public.base(path):match("^.+%.(.*)") or ""):lower() end

---@param path string
---@return boolean
function public.is_file(path) return native.tell_path(public.full_path(path)) == "file" end

---@param path string
---@return boolean
function public.is_folder(path) return native.tell_path(public.full_path(path)) == "folder" end

--- By its extension.
---@param path string
---@return boolean
function public.is_picture(path) return native.is_picture_name(path) end

--- The paths of the files and of the folders in a folder, sorted.
---@param folder string
---@return string[] files
---@return string[] folders
function public.list(folder)
  local files, folders = native.list(public.full_path(folder), false)
  for _, names in ipairs { files, folders } do
    for i, name in ipairs(names) do names[i] = public.join(folder, name) end
  end
  return files, folders
end

--- The files in a folder and below it, sorted. A file stands for itself.
---@param path string
---@param wanted? string|fun(path: string): boolean extensions with spaces between, or a test
---@return string[]
function public.files(path, wanted)
  if public.is_file(path) then return { path } end
  local function is_wanted(name)
    if type(wanted) ~= "string" then return not wanted or wanted(name) end
    return (" " .. wanted .. " "):find(" " .. public.extension(name) .. " ", 1, true)
  end
  local found = {}
  for _, name in ipairs((native.list(public.full_path(path), true))) do
    local file = public.join(path, name)
    if is_wanted(file) then found[#found + 1] = file end
  end
  return found
end

--- The split that a folder on the path is named for or, with `by_name`, else the file itself.
---@param path string
---@param by_name? boolean
---@return string?
function public.split_of(path, by_name)
  for folder in path:gmatch("([^/]+)/") do
    if native.is_split_name(folder) then return folder end
  end
  local word = by_name and native.split_word(path) or ""
  return word ~= "" and word or nil
end

return paths
