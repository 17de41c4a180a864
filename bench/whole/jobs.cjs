// Whole jobs for Node.js: `node jobs.cjs JOB TREE ARCHIVE OUTPUT`. TREE is a node_modules, ARCHIVE
// is that packed, and OUTPUT an empty folder. The driver checks what a job prints and leaves there.
const fs = require('node:fs');
const path = require('node:path');

const [job, tree, archive, output] = process.argv.slice(2);
const load = require('node:module').createRequire(tree);

async function eachFile(folder, visit) {
  for (const entry of await fs.promises.readdir(folder, { withFileTypes: true })) {
    const name = path.join(folder, entry.name);
    if (entry.isDirectory()) await eachFile(name, visit);
    else if (entry.isFile()) await visit(name);
  }
}

async function inParallel(count, items, visit) {
  const queue = items.values();
  await Promise.all(Array.from({ length: count }, async () => {
    for (const item of queue) await visit(item);
  }));
}

const glob = (pattern, options) =>
  load('fast-glob')(pattern, { cwd: tree, dot: true, followSymbolicLinks: false, ...options });

const jobs = {
  async glob() {
    const entries = await glob('**', { stats: true });
    console.log(entries.length, entries.reduce((sum, entry) => sum + entry.stats.size, 0));
  },

  extract: () => load('tar').extract({ file: archive, cwd: output }),

  pack: () => load('tar').create(
    { file: path.join(output, 'tree.tar'), cwd: path.dirname(tree) }, ['node_modules']),

  copy: () => fs.promises.cp(tree, path.join(output, 'node_modules'), { recursive: true }),

  async webpack() {
    const stats = await require('node:util').promisify(load('webpack'))({
      mode: 'development',
      devtool: false,
      entry: path.join(tree, 'lodash-es/lodash.js'),
      output: { path: output, filename: 'bundle.cjs', library: { type: 'commonjs2' } },
    });
    console.log(stats.hasErrors(), require(path.join(output, 'bundle.cjs')).sum([1, 2, 3]));
  },

  async append() {
    const log = await fs.promises.open(path.join(output, 'log'), 'a');
    for (let line = 0; line < 20000; line++) await log.appendFile(`line ${line}\n`);
    await log.close();
  },

  async search() {
    let found = 0;
    await eachFile(tree, async (name) => {
      if ((await fs.promises.readFile(name)).includes('function')) found++;
    });
    console.log(found);
  },

  async compress() {
    const { pipeline } = require('node:stream/promises');
    const { createGzip } = require('node:zlib');
    await inParallel(8, await glob('lodash-es/*.js'), (name) => pipeline(
      fs.createReadStream(path.join(tree, name)), createGzip(),
      fs.createWriteStream(path.join(output, `${path.basename(name)}.gz`))));
  },

  async commands() {
    const run = require('node:util').promisify(require('node:child_process').execFile);
    let bytes = 0;
    await inParallel(4, await glob('lodash-es/_*.js'), async (name) => {
      const { stdout } = await run('wc', ['-c', path.join(tree, name)], { env: {} });
      bytes += parseInt(stdout, 10);
    });
    console.log(bytes);
  },

  express() {
    const express = load('express');
    const server = express().use(express.static(tree)).listen(0, '127.0.0.1', () => {
      console.log(`Listening on port ${server.address().port}`);
    });
  },
};

jobs[job]();
