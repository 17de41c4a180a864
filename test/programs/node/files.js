// Files, watching, the thread pool and system information.
const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const { once } = require('node:events');
const fs = require('node:fs');
const files = require('node:fs/promises');
const os = require('node:os');
const { pipeline } = require('node:stream/promises');
const { test } = require('node:test');
const zlib = require('node:zlib');

test('many files are written and read back at once', async () => {
  await files.mkdir('tree/deep', { recursive: true });
  await Promise.all(Array.from({ length: 200 }, async (_, index) => {
    const content = randomBytes(index * 997);
    await files.writeFile(`tree/deep/${index}`, content);
    assert.equal((await files.stat(`tree/deep/${index}`)).size, content.length);
    assert.ok(content.equals(await files.readFile(`tree/deep/${index}`)));
  }));

  let count = 0;
  for await (const entry of await files.opendir('tree/deep')) count += entry.isFile();
  assert.equal(count, 200);
  await files.cp('tree', 'copy', { recursive: true });
  assert.deepEqual(await files.readdir('copy/deep'), fs.readdirSync('tree/deep'));
  await files.rm('tree', { recursive: true });
  await assert.rejects(files.stat('tree'), { code: 'ENOENT', syscall: 'stat', path: 'tree' });
});

test('links, modes and times are kept', async () => {
  await files.writeFile('naïve file', 'text');
  await files.symlink('naïve file', 'link');
  await files.chmod('link', 0o640);
  await files.utimes('link', 1000, 2000.5);

  const status = await files.stat('link');
  assert.deepEqual([status.mode & 0o777, status.atimeMs, status.mtimeMs], [0o640, 1e6, 2000500]);
  assert.ok((await files.lstat('link')).isSymbolicLink());
  assert.equal(await files.readlink('link'), 'naïve file');
  assert.equal(await files.realpath('link'), `${process.cwd()}/naïve file`);
});

test('a file streams through compression on the pool', async () => {
  const content = randomBytes(2 << 20);
  fs.writeFileSync('plain', content);
  await pipeline(fs.createReadStream('plain'), zlib.createGzip(), zlib.createGunzip(),
                 fs.createWriteStream('again'));
  assert.ok(content.equals(fs.readFileSync('again')));
});

test('watch names a new file, recursively too', async () => {
  fs.mkdirSync('watched/below', { recursive: true });
  for (const [name, recursive] of [['top', false], ['below/inner', true]]) {
    const watcher = fs.watch('watched', { recursive });
    fs.writeFileSync(`watched/${name}`, '');
    assert.deepEqual(await once(watcher, 'change'), ['rename', name]);
    watcher.close();
  }
});

test('watchFile sees a file grow', async () => {
  fs.writeFileSync('polled', '');
  const writer = setInterval(() => fs.appendFileSync('polled', 'x'), 10);
  const [now, before] = await new Promise((resolve) =>
    fs.watchFile('polled', { interval: 5 }, (...statuses) => {
      if (statuses[0].size !== statuses[1].size) resolve(statuses);
    }));
  clearInterval(writer);
  fs.unwatchFile('polled');
  assert.ok(now.size > before.size);
});

test('the system describes itself', () => {
  assert.equal(os.hostname(), fs.readFileSync('/proc/sys/kernel/hostname', 'utf8').trim());
  assert.equal(os.userInfo().uid, process.geteuid());
  assert.ok(os.cpus().length >= os.availableParallelism());
  assert.ok(os.totalmem() > process.memoryUsage().rss);
  assert.equal(os.networkInterfaces().lo[0].address, '127.0.0.1');
  assert.ok(process.report.getReport().libuv.some((handle) => handle.type === 'async'));

  process.title = 'renamed';
  assert.match(fs.readFileSync('/proc/self/cmdline', 'utf8'), /^renamed\0/);
});
