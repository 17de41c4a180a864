// The same two jobs, done right.
const fs = require('node:fs/promises');
const net = require('node:net');
const { json } = require('node:stream/consumers');

const server = net.createServer((socket) => socket.end(JSON.stringify({ answer: 42 })));
server.listen(0, '127.0.0.1', async () => {
  const message = await json(net.connect(server.address().port, '127.0.0.1'));
  const [first] = await Promise.all([fs.stat(__filename), fs.stat(__dirname)]);
  console.log(message.answer, first.isFile());
  server.close();
});
