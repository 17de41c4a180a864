// A faulty script: it assumes that two calls finish in the order in which they were made.
const fs = require('node:fs');

let first;
fs.stat(__filename, (error, status) => {
  first = status;
});
fs.stat(__dirname, () => console.log(first.isFile()));
