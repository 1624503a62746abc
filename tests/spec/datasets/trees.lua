-- Data sets in scratch folders, and what the specs ask of them: `local trees = require("datasets.trees")()`.
local assert = require "luassert"
local busted = require "busted"
local md = require "moondog"
local support = require "support"

return function()
  local trees, count, scratch, remove = {}, 0, nil, nil
  busted.setup(function() scratch, remove = support.folder() end)
  busted.teardown(function() remove() end)

  --- A path that nothing has yet.
  function trees.path()
    count = count + 1
    return ("%s/%d"):format(scratch, count)
  end

  --- A new folder with files, from their paths to their bytes. A path that ends with "/" is an empty folder.
  function trees.make(contents)
    local root = trees.path()
    local folders = { support.quote(root) }
    for name in pairs(contents) do folders[#folders + 1] = support.quote((root .. "/" .. name):match("(.*)/")) end
    assert.are.equal(0, (support.shell("mkdir -p " .. table.concat(folders, " "))))
    for name, bytes in pairs(contents) do
      local file <close> = name:sub(-1) ~= "/" and io.open(root .. "/" .. name, "wb")
      if file then file:write(bytes) end
    end
    return root
  end

  function trees.open(contents, options) return md.dataset(trees.make(contents), options) end

  --- The samples' names, each after its split if it has one: "train:a.jpg".
  function trees.names(dataset)
    local names = {}
    for i = 1, #dataset do
      local path, split = dataset:path(i)
      names[i] = (split and split .. ":" or "") .. path:match("[^/]*$")
    end
    return names
  end

  function trees.second(dataset, index) return (select(2, dataset:get(index or 1))) end

  --- Asserts a sample's objects, each as { class name, x1, y1, x2, y2 }.
  function trees.assert_objects(expected, dataset, index)
    local target, wanted, names, boxes = trees.second(dataset, index), {}, {}, {}
    for i, label in ipairs(target.labels:tolist()) do names[i] = dataset.classes[label] end
    for i, object in ipairs(expected) do wanted[i], boxes[i] = object[1], { table.unpack(object, 2) } end
    assert.are.same(wanted, names)
    support.assert_close(boxes, target.boxes, 1e-3)
  end

  --- Asserts all problems, in order. Each is { severity, pieces of its message ... }.
  function trees.assert_problems(expected, dataset)
    local problems, all = dataset:problems(), {}
    for i, problem in ipairs(problems) do all[i] = problem.message end
    assert.are.equal(#expected, #problems, table.concat(all, "\n"))
    for i, pieces in ipairs(expected) do
      assert.are.equal(pieces[1], problems[i].severity, all[i])
      support.assert_fails(function() error(all[i], 0) end, table.unpack(pieces, 2))
    end
  end

  --- The pixels of each object's polygons or mask.
  function trees.masks(target) return target.masks or md.transforms.ToMasks()(target.polygons) end

  return trees
end
