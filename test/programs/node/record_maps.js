// Loaded into every Node.js process, so that the test can see which libuv each one has.
const fs = require('node:fs');

if (require('node:worker_threads').isMainThread) {
  const maps = fs.readFileSync('/proc/self/maps');
  fs.writeFileSync(`${process.env.MAPS_FOLDER}/${process.pid}.maps`, maps);
}
