// Seeded programs that queue in every way from every kind of callback. Where timers and immediates
// mix the order depends on the clock, so each program has only one of the two.
'use strict';

let seed = 1;
function random(limit) {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return (seed >>> 16) % limit;
}

const ways = [
  (job) => process.nextTick(job),
  (job) => queueMicrotask(job),
  (job) => Promise.resolve().then(job),
  (job) => Promise.reject().catch(job),
  (job) => new Promise((resolve) => process.nextTick(resolve)).then(job),
  async (job) => job(await (async () => Promise.resolve())()),
  async (job) => job(await { then: (resolve) => resolve() }),
];

function runProgram(later) {
  const choices = [...ways, later, later, async (job) => job(await new Promise(later))];
  const order = [];
  let queued = 0;
  return new Promise((resolve) => {
    function queueSome(depth) {
      for (let count = 1 + random(3); count > 0; count--) {
        const id = queued++;
        choices[random(choices.length)](() => {
          order.push(id);
          if (depth > 0 && random(4) > 0) queueSome(depth - 1);
          if (order.length === queued) resolve(order.join(' '));
        });
      }
    }
    queueSome(4);
  });
}

(async () => {
  for (let i = 0; i < 300; i++) {
    const later = i % 2 ? (job) => setImmediate(job) : (job) => setTimeout(job, 0);
    console.log(await runProgram(later));
  }
})();
