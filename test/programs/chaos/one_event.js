// A faulty client: it takes one `data` event for one message.
const net = require('node:net');

const server = net.createServer((socket) => socket.end(JSON.stringify({ answer: 42 })));
server.listen(0, '127.0.0.1', () => {
  net.connect(server.address().port, '127.0.0.1').once('data', (bytes) => {
    console.log(JSON.parse(bytes).answer);
    server.close();
  });
});
