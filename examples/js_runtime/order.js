// Prints 1 to 10 in order, here and in Node.js.
setTimeout(() => {
  console.log(6, 'a timer');
  setImmediate(() => {
    console.log(9, 'an immediate');
    setTimeout(() => console.log(10, 'a later timer'), 0);
  });
  Promise.resolve().then(() => console.log(8, "the timer's promise job"));
  process.nextTick(() => console.log(7, "the timer's tick"));
}, 0);

(async () => {
  await null;
  console.log(3, 'the rest of an async function');
  process.nextTick(() => console.log(5, 'a tick queued by a promise job'));
})();
Promise.resolve().then(() => console.log(4, 'a promise job'));
process.nextTick(() => console.log(2, 'a tick, before any promise job'));
console.log(1, 'the script');
