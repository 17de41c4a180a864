// A little of everything for a timeline: timers, sockets, file work, a thread and a child.
'use strict';
const { fork } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs/promises');
const http = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');
const { Worker } = require('node:worker_threads');

function stall(milliseconds) {
  const end = performance.now() + milliseconds;
  while (performance.now() < end);
}

async function main() {
  await fs.mkdir('a "folder"\\\n\u2603');

  const server = http.createServer((request, response) => response.end('hello'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const [response] = await once(
    http.get({ host: '127.0.0.1', port: server.address().port, agent: false }), 'response');
  await once(response.resume(), 'end');
  server.close();

  await once(new Worker('setTimeout(() => {}, 1)', { eval: true }), 'exit');
  process.chdir('/');
  const child = fork(__filename, ['child']);
  await once(child, 'exit');

  await sleep(1);
  stall(120);
  console.log(process.pid, child.pid);
}

if (process.argv[2] === 'child') setTimeout(() => {}, 1);
else main();
