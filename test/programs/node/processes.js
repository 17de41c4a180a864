// Child processes, cluster, workers and signals.
const assert = require('node:assert/strict');
const { execFile, fork, spawn, spawnSync } = require('node:child_process');
const cluster = require('node:cluster');
const { randomBytes } = require('node:crypto');
const { once } = require('node:events');
const net = require('node:net');
const { buffer, text } = require('node:stream/consumers');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { Worker } = require('node:worker_threads');

const host = '127.0.0.1';
const peer = `${__dirname}/peer.js`;

test('a child copies megabytes between pipes', async () => {
  const sent = randomBytes(8 << 20);
  const child = spawn('cat');
  child.stdin.end(sent);
  const [received, exit] = await Promise.all([buffer(child.stdout), once(child, 'exit')]);
  assert.ok(sent.equals(received));
  assert.deepEqual(exit, [0, null]);
});

test('each of many children gives its own output and status', async () => {
  await Promise.all(Array.from({ length: 60 }, (_, index) => assert.rejects(
    promisify(execFile)('sh', ['-c', 'echo "$WORD"; exit "$0"', index + 1],
                        { env: { PATH: process.env.PATH, WORD: `word ${index}` } }),
    { code: index + 1, stdout: `word ${index}\n` })));
});

test('a missing program and a killed child are reported', async () => {
  await assert.rejects(once(spawn('no-such-program'), 'spawn'), { code: 'ENOENT' });
  const child = spawn('sleep', ['60']);
  child.kill('SIGTERM');
  assert.deepEqual(await once(child, 'exit'), [null, 'SIGTERM']);
});

test('spawnSync has input, a folder and a timeout', () => {
  const result = spawnSync('sh', ['-c', 'cat; pwd'], { input: 'in ', cwd: '/', encoding: 'utf8' });
  assert.equal(result.stdout, 'in /\n');
  assert.equal(spawnSync('sleep', ['60'], { timeout: 20 }).error.code, 'ETIMEDOUT');
});

test('a connection is handed to a forked child', async () => {
  const child = fork(peer, ['receiver']);
  const server = net.createServer((socket) => child.send('yours', socket));
  await once(server.listen(0, host), 'listening');
  assert.equal(await text(net.connect(server.address().port, host)), `${child.pid}`);
  server.close();
  child.disconnect();
  assert.deepEqual(await once(child, 'exit'), [0, null]);
});

test('cluster shares a port between workers', async () => {
  cluster.setupPrimary({ exec: peer, args: ['listener'] });
  const workers = [cluster.fork(), cluster.fork()];
  const [[{ port }]] = await Promise.all(workers.map((worker) => once(worker, 'listening')));

  const answered = new Set();
  while (answered.size < workers.length) answered.add(Number(await text(net.connect(port, host))));
  assert.deepEqual(answered, new Set(workers.map((worker) => worker.process.pid)));
  const exits = await Promise.all(workers.map((worker) => once(worker.disconnect(), 'exit')));
  assert.deepEqual(exits, [[0, null], [0, null]]);
});

test('workers run loops of their own, and can be stopped', async () => {
  await Promise.all(Array.from({ length: 4 }, async () => {
    const worker = new Worker(peer, { argv: ['measurer'] });
    for (let round = 0; round < 100; round++) {
      worker.postMessage(peer);
      assert.deepEqual(await once(worker, 'message'), [require('node:fs').statSync(peer).size]);
    }
    assert.equal(await worker.terminate(), 1);
  }));
});

test('signals reach their handlers', async () => {
  const keepAlive = setInterval(() => {}, 1000);
  for (const signal of ['SIGUSR2', 'SIGHUP', 'SIGINT', 'SIGTERM']) {
    const arrival = once(process, signal);
    process.kill(process.pid, signal);
    assert.equal((await arrival)[0], signal);
  }
  clearInterval(keepAlive);
});
