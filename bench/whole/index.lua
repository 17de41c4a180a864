-- What a file-picker plug-in does: Neovim walks $TREE through its loop, reads every file, and
-- prints how many files and bytes it found.
local uv = vim.loop
local files, bytes = 0, 0

local function await(call, ...)
  local thread, arguments = coroutine.running(), { ... }
  table.insert(arguments, function(failure, result)
    assert(coroutine.resume(thread, failure, result))
  end)
  assert(call(unpack(arguments)))
  local failure, result = coroutine.yield()
  assert(not failure, failure)
  return result
end

local function read(path)
  local file = await(uv.fs_open, path, 'r', 0)
  local text = await(uv.fs_read, file, await(uv.fs_fstat, file).size, 0)
  await(uv.fs_close, file)
  files, bytes = files + 1, bytes + #text
end

local function walk(folder)
  for name, kind in uv.fs_scandir_next, await(uv.fs_scandir, folder) do
    if kind == 'directory' then
      walk(folder .. '/' .. name)
    elseif kind == 'file' then
      read(folder .. '/' .. name)
    end
  end
end

coroutine.wrap(function()
  walk(vim.env.TREE)
  io.stdout:write(files, ' ', bytes, '\n')
  vim.schedule(function() vim.cmd('quit') end)
end)()
