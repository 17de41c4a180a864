// Arguments, delays, intervals and clearing.
'use strict';

const log = console.log;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function main() {
  process.nextTick(log, 'tick', 1);
  await new Promise((resolve) => setImmediate((a, b) => resolve(log(a, b)), 'immediate', 2));

  for (const delay of [1, 0, -5, undefined, NaN, '1']) setTimeout(log, delay, 'delay', `${delay}`);
  await sleep(20);

  clearTimeout(setTimeout(log, 60000, 'a cleared timer'));
  clearImmediate(setImmediate(log, 'a cleared immediate'));
  clearTimeout(undefined);
  const first = setTimeout(() => [first, second, second].forEach(clearTimeout), 1);
  const second = setTimeout(log, 1, 'a timer cleared when it was due');
  await sleep(1);
  clearTimeout(first);

  let rounds = 0;
  await new Promise((resolve) => {
    const interval = setInterval(() => {
      log('round', ++rounds);
      setTimeout(log, 2, 'after round', rounds);
      if (rounds === 3) resolve(clearInterval(interval));
    }, 2);
  });

  const rejected = Promise.reject('handled in time');
  process.nextTick(() => rejected.catch(log));
}

main();
