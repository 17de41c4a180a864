// The other end of the tests in processes.js; the argument names its role.
const { stat } = require('node:fs/promises');
const net = require('node:net');
const { parentPort } = require('node:worker_threads');

const answer = (socket) => socket.end(`${process.pid}`);

const roles = {
  receiver: () => process.on('message', (_, socket) => answer(socket)),
  listener: () => net.createServer(answer).listen(0, '127.0.0.1'),
  measurer: () => parentPort.on('message', async (path) => {
    parentPort.postMessage((await stat(path)).size);
  }),
};
roles[process.argv[2]]();
