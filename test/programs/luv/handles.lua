-- Each type of handle and request, from Lua.
local uv = require('luv')

local host = '127.0.0.1'
local notes

local function note(...)
  for _, value in ipairs({ ... }) do table.insert(notes, tostring(value)) end
end

-- Runs the loop dry after `start`, and compares what was noted.
local function test(name, expected, start)
  print(name)
  notes = {}
  start()
  uv.run()
  local actual = table.concat(notes, ' ')
  assert(actual == expected, ('expected "%s" but got "%s"'):format(expected, actual))
  uv.walk(function(handle) error('still open: ' .. tostring(handle)) end)
end

local function write_file(path, text)
  local file = assert(io.open(path, 'a'))
  file:write(text)
  file:close()
end

local function read_to_end(stream, done)
  local parts = {}
  assert(stream:read_start(function(failure, part)
    assert(not failure, failure)
    if part then table.insert(parts, part) else done(table.concat(parts)) end
  end))
end

-- `server` answers one client in capitals; `connect` is given a function to call once connected.
local function converse(server, new_stream, connect)
  assert(server:listen(1, function()
    local peer = new_stream()
    assert(server:accept(peer))
    server:close()
    read_to_end(peer, function(text) peer:write(text:upper(), function() peer:close() end) end)
  end))

  local client, text = new_stream(), string.rep('words ', 500000)
  assert(connect(client, function(failure)
    assert(not failure, failure)
    client:write(text)
    client:shutdown()
    read_to_end(client, function(answer)
      note(answer == text:upper())
      client:close()
    end)
  end))
end

write_file('lua.maps', io.open('/proc/self/maps'):read('*a'))

test('timer', 'tick tick tick', function()
  local timer = uv.new_timer()
  timer:start(1, 2, function()
    note('tick')
    if #notes == 3 then timer:close() end
  end)
end)

test('idle, prepare and check', 'idle prepare check', function()
  for _, kind in ipairs({ 'check', 'prepare', 'idle' }) do
    local hook = uv['new_' .. kind]()
    hook:start(function()
      note(kind)
      hook:close()
    end)
  end
end)

test('async and thread', 'from a thread', function()
  local async
  async = uv.new_async(function(text)
    note(text)
    async:close()
  end)
  uv.new_thread(function(waker) waker:send('from a thread') end, async):join()
end)

test('tcp', 'true', function()
  local server = uv.new_tcp()
  assert(server:bind(host, 0))
  local port = server:getsockname().port
  converse(server, uv.new_tcp, function(client, done) return client:connect(host, port, done) end)
end)

test('pipe', 'true', function()
  local server = uv.new_pipe()
  assert(server:bind('lua.sock'))
  converse(server, uv.new_pipe, function(client, done) return client:connect('lua.sock', done) end)
end)

test('udp', 'datagram ' .. host, function()
  local socket = uv.new_udp()
  assert(socket:bind(host, 0))
  socket:recv_start(function(_, data, from)
    note(data, from.ip)
    socket:close()
  end)
  assert(socket:send('datagram', host, socket:getsockname().port, function() end))
end)

test('poll', 'r ready', function()
  local ends = uv.pipe()
  local poll = uv.new_poll(ends.read)
  poll:start('r', function(_, events)
    note(events, uv.fs_read(ends.read, 16))
    poll:close()
  end)
  uv.fs_write(ends.write, 'ready')
end)

test('tty', 'tty 91 17 written', function()
  local tty = assert(uv.new_tty(assert(uv.fs_open('/dev/tty', 'r+', 0)), true))
  note(uv.guess_handle(1), tty:get_winsize())
  assert(tty:set_mode(1))
  tty:write('raw\r\n', function(failure)
    note(failure or 'written')
    assert(uv.tty_reset_mode())
    tty:close()
  end)
end)

test('signal', 'sigusr1', function()
  local signal = uv.new_signal()
  signal:start('sigusr1', function(name)
    note(name)
    signal:close()
  end)
  uv.kill(uv.os_getpid(), 'sigusr1')
end)

test('process', '5 0 spoken', function()
  local output, process = uv.new_pipe(), nil
  process = uv.spawn('sh', { args = { '-c', 'printf spoken; exit 5' }, stdio = { nil, output } },
    function(status, signal)
      note(status, signal)
      process:close()
      read_to_end(output, function(text)
        note(text)
        output:close()
      end)
    end)
end)

test('fs_event', 'made true', function()
  assert(uv.fs_mkdir('watched', 448))
  local watcher = uv.new_fs_event()
  assert(watcher:start('watched', {}, function(_, name, events)
    note(name, events.rename)
    watcher:close()
  end))
  write_file('watched/made', '')
end)

test('fs_poll', 'grew', function()
  write_file('polled', '')
  local poller, writer = uv.new_fs_poll(), uv.new_timer()
  writer:start(5, 5, function() write_file('polled', 'x') end)
  poller:start('polled', 2, function(_, before, now)
    if now.size == before.size then return end
    note('grew')
    poller:close()
    writer:close()
  end)
end)

test('file requests', '7 content', function()
  write_file('read', 'content')
  uv.fs_open('read', 'r', 0, function(_, file)
    uv.fs_fstat(file, function(_, status)
      uv.fs_read(file, status.size, 0, function(_, text)
        note(status.size, text)
        assert(uv.fs_close(file))
      end)
    end)
  end)
end)

test('work', '42', function()
  uv.new_work(function(a, b) return a * b end, note):queue(6, 7)
end)

-- luv keeps a Lua state for each worker that it ever sees, in an array of four.
test('work that sleeps', '40 true', function()
  local done, states = 0, 0
  local work
  local function queue_round()
    for _ = 1, 8 do work:queue() end
  end
  work = uv.new_work(function()
    local is_new = not _G.seen
    _G.seen = true
    require('luv').sleep(30)
    return is_new
  end, function(is_new)
    done, states = done + 1, states + (is_new and 1 or 0)
    if done == 40 then note(done, states <= 4) elseif done % 8 == 0 then queue_round() end
  end)
  queue_round()
end)

test('dns', host, function()
  uv.getaddrinfo('localhost', nil, { family = 'inet' }, function(_, answers) note(answers[1].addr) end)
end)
