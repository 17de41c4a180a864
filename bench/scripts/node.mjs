// Node.js workloads: `node node.mjs WORKLOAD SIZE SECONDS`, reported as the C programs report.
import { execFile } from 'node:child_process';
import { readFile, stat } from 'node:fs/promises';
import { createServer } from 'node:http';
import { promisify } from 'node:util';
import { deflate } from 'node:zlib';

delete process.env.LD_PRELOAD;
const [name, , seconds] = process.argv.slice(2);
const run = promisify(execFile);
const compress = promisify(deflate);
const operations = {
  stat: () => stat('site/4k.bin'),
  read_file: () => readFile('site/4k.bin'),
  exec_file: () => run('/bin/true'),
  deflate: () => compress('a short string to compress'),
};

async function repeat(operation, ms) {
  const start = performance.now();
  const before = process.cpuUsage();
  let count = 0;
  for (; performance.now() - start < ms; count++) await operation();
  const { user, system } = process.cpuUsage(before);
  return [((performance.now() - start) * 1e6) / count, ((user + system) * 1e3) / count];
}

if (name === 'http') {
  const server = createServer((request, response) => response.end('hello'));
  server.listen(0, '127.0.0.1', () => {
    console.log(`Listening on http://127.0.0.1:${server.address().port}`);
  });
} else {
  await repeat(operations[name], 300); // Lets the compiler warm up.
  console.log((await repeat(operations[name], seconds * 1000)).join(' '));
}
