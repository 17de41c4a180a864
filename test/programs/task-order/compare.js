// Runs programs of tasks here and in the interpreter named on the command line, and compares the
// order. In a program, t is a tick, m a microtask, i an immediate, T a 0 ms timer and f a file
// request; what a step queues when it runs follows it in brackets.
'use strict';
const assert = require('node:assert');
const { execFileSync } = require('node:child_process');
const { stat } = require('node:fs');

const queues = {
  t: process.nextTick,
  m: (job) => Promise.resolve().then(job),
  i: setImmediate,
  T: (job) => setTimeout(job, 0),
  f: (job) => stat('.', job),
};

function orderInNode(program) {
  return new Promise((resolve) => {
    const order = [];
    const total = program.replace(/[()]/g, '').length;
    function run(position) {
      if (order.push(position) === total) resolve(order);
      if (program[position + 1] === '(') queueSteps(position + 2);
    }
    function queueSteps(start) {
      for (let position = start, depth = 0; position < program.length && depth >= 0; position++) {
        const kind = program[position];
        if (kind === '(' || kind === ')') depth += kind === '(' ? 1 : -1;
        else if (depth === 0) queues[kind](() => run(position));
      }
    }
    setImmediate(queueSteps, 0);
  });
}

let seed = 1;
function random(limit) {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return (seed >>> 16) % limit;
}

function generate(kinds, depth) {
  const step = () =>
    kinds[random(kinds.length)] + (depth && random(3) ? `(${generate(kinds, depth - 1)})` : '');
  return Array.from({ length: 1 + random(3) }, step).join('');
}

async function main() {
  const programs = ['mt', 'Tm(m(m))', 'T(m)T(m)', 'f(Ti)', 'i(t)i', 'i(i)i', 'm(t)m'];
  // Node.js's 0 ms is 1 ms, so where timers and immediates mix, the order depends on the clock.
  for (let i = 0; i < 200; i++) programs.push(generate(i % 2 ? 'tmi' : 'tmT', 3));
  for (const program of programs) {
    const printed = execFileSync(process.argv[2], [program], { encoding: 'utf8' });
    assert.strictEqual(printed.trim(), (await orderInNode(program)).join(' '), program);
  }
  console.log(`${programs.length} programs ran in the same order`);
}

main();
