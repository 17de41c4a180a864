-- Jobs, terminals, RPC, timers and file watching in Neovim. It quits with 0 only if all pass.
local fn, loop = vim.fn, vim.loop

local function expect(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect({ actual = actual, expected = expected }))
end

local function wait_until(condition)
  assert(vim.wait(30000, condition, 5), 'gave up waiting')
end

local function test(name, body)
  io.stdout:write(name, '\n')
  body()
end

local function run_many_jobs()
  local results, count = {}, 0
  for index = 1, 30 do
    local result = {}
    results[index] = result
    fn.jobstart({ 'sh', '-c', 'echo "job $0"; exit "$0"', tostring(index) }, {
      stdout_buffered = true,
      on_stdout = function(_, lines) result.line = lines[1] end,
      on_exit = function(_, status) result.status, count = status, count + 1 end,
    })
  end
  wait_until(function() return count >= #results end)
  for index, result in ipairs(results) do
    expect(result, { line = 'job ' .. index, status = index })
  end
end

local function screen_has(text)
  return table.concat(fn.getline(1, '$')):find(text, 1, true) ~= nil
end

fn.writefile(fn.readfile('/proc/self/maps'), 'editor.maps')

test('jobs give their output and status', run_many_jobs)

test('a filter takes more than a pipe holds', function()
  local text = string.rep('a line of text\n', 100000)
  assert(fn.system({ 'tr', 'a-z', 'A-Z' }, text) == text:upper())
end)

test('a job can be stopped', function()
  local status
  fn.jobstop(fn.jobstart({ 'sleep', '60' }, { on_exit = function(_, code) status = code end }))
  wait_until(function() return status ~= nil end)
  expect(status, 128 + 15)
end)

-- With a terminal open, Neovim handles SIGCHLD and collects children itself.
test('jobs work beside an open terminal', function()
  local status
  local shell = fn.termopen('sh', { on_exit = function(_, code) status = code end })
  fn.chansend(shell, 'echo "sum $((6 * 7))"\n')
  wait_until(function() return screen_has('sum 42') end)

  run_many_jobs()
  expect(fn.system('echo beside; exit 3'), 'beside\n')
  expect(vim.v.shell_error, 3)

  fn.chansend(shell, 'exit 7\n')
  wait_until(function() return status ~= nil end)
  expect(status, 7)
end)

test('RPC works over pipes, a Unix socket and TCP', function()
  local child = fn.jobstart({ vim.v.progpath, '--embed', '--headless', '--clean', '-n' }, { rpc = true })
  vim.rpcrequest(child, 'nvim_command', 'call writefile(readfile("/proc/self/maps"), "embedded.maps")')
  local text = string.rep('x', 1000000)
  vim.rpcrequest(child, 'nvim_set_var', 'shared', text)

  for mode, address in pairs({ pipe = './editor.sock', tcp = '127.0.0.1:0' }) do
    local bound = vim.rpcrequest(child, 'nvim_call_function', 'serverstart', { address })
    local channel = fn.sockconnect(mode, bound, { rpc = true })
    assert(vim.rpcrequest(channel, 'nvim_get_var', 'shared') == text)
    fn.chanclose(channel)
  end
  vim.rpcnotify(child, 'nvim_command', 'qall!')
  expect(fn.jobwait({ child }, 30000), { 0 })
end)

test('a server works in a folder too deep for a socket address', function()
  local folder = string.rep('d', 100)
  fn.mkdir(folder)
  local address = fn.serverstart(folder .. '/editor.sock')
  fn.chanclose(fn.sockconnect('pipe', address))
  fn.serverstop(address)
end)

test('timers fire in order, and repeat', function()
  local order, repeats = {}, 0
  for _, delay in ipairs({ 1, 10, 20 }) do
    vim.defer_fn(function() table.insert(order, delay) end, delay)
  end
  fn.timer_start(1, function() repeats = repeats + 1 end, { ['repeat'] = 3 })
  wait_until(function() return #order == 3 and repeats == 3 end)
  expect(order, { 1, 10, 20 })
end)

-- luv keeps a Lua state for each worker that it ever sees, in an array of four.
test('rounds of sleeping work see at most four workers', function()
  local done, states = 0, 0
  local work = loop.new_work(function()
    local is_new = not _G.seen
    _G.seen = true
    vim.loop.sleep(30)
    return is_new
  end, function(is_new) done, states = done + 1, states + (is_new and 1 or 0) end)
  for round = 1, 5 do
    for _ = 1, 8 do work:queue() end
    wait_until(function() return done == 8 * round end)
  end
  assert(states >= 1 and states <= 4, states)
end)

test('a watched file is reloaded when it changes', function()
  fn.writefile({ 'old' }, 'watched.txt')
  vim.cmd('edit! watched.txt')
  local watcher = loop.new_fs_event()
  assert(watcher:start('watched.txt', {}, vim.schedule_wrap(function() vim.cmd('edit!') end)))
  fn.jobstart('echo new >>watched.txt')
  wait_until(function() return screen_has('new') end)
  watcher:close()
end)

vim.cmd('qall!')
