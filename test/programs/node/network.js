// http, net, dgram and dns.
const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const dgram = require('node:dgram');
const dns = require('node:dns/promises');
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const { buffer } = require('node:stream/consumers');
const { test } = require('node:test');

const host = '127.0.0.1';

async function listen(server, ...address) {
  await once(server.listen(...address), 'listening');
  return server;
}

function closedAfter(context, socket) {
  context.after(() => once(socket.close(), 'close'));
  return socket;
}

async function expectEcho(address) {
  const sent = randomBytes(8 << 20);
  const client = net.connect(address).end(sent);
  assert.ok(sent.equals(await buffer(client)));
}

const echoServer = () => net.createServer({ allowHalfOpen: true }, (peer) => peer.pipe(peer));

test('http serves many requests on kept-alive connections', async (t) => {
  const server = closedAfter(t, await listen(http.createServer((request, reply) => request.pipe(reply)), 0, host));
  let connections = 0;
  server.on('connection', () => connections++);
  const agent = new http.Agent({ keepAlive: true, maxSockets: 8 });
  const options = { host, port: server.address().port, method: 'POST', agent };

  await Promise.all(Array.from({ length: 400 }, async (_, index) => {
    const body = randomBytes(index * 200);
    const [reply] = await once(http.request(options).end(body), 'response');
    assert.ok(body.equals(await buffer(reply)));
  }));
  assert.equal(connections, 8);
  agent.destroy();
});

test('tcp echoes under back-pressure and after a half-close', async (t) => {
  const server = closedAfter(t, await listen(echoServer(), 0, host));
  await expectEcho({ host, port: server.address().port });
});

test('unix sockets echo, named or abstract', async (t) => {
  for (const path of ['echo.sock', `\0xuv-${process.pid}`]) {
    const server = closedAfter(t, await listen(echoServer(), path));
    await expectEcho({ path: server.address() });
  }
});

test('socket errors have their usual codes', async () => {
  const server = await listen(net.createServer((peer) => peer.once('data', () => peer.resetAndDestroy())), 0, host);
  const { port } = server.address();
  await assert.rejects(listen(net.createServer(), port, host), { code: 'EADDRINUSE' });

  const client = net.connect(port, host);
  client.write('reset me');
  await assert.rejects(buffer(client), { code: 'ECONNRESET' });
  await assert.rejects(once(net.connect('missing.sock'), 'connect'), { code: 'ENOENT' });
  server.close();
});

test('datagrams go both ways', async (t) => {
  const server = closedAfter(t, dgram.createSocket('udp4'));
  const client = closedAfter(t, dgram.createSocket('udp4'));
  server.on('message', (message, from) => server.send(message, from.port, from.address));
  await once(server.bind(0, host), 'listening');
  client.connect(server.address().port, host);
  await once(client, 'connect');

  for (const size of [0, 1, 1400, 60000]) {
    const sent = randomBytes(size);
    client.send(sent);
    const [received, from] = await once(client, 'message');
    assert.ok(sent.equals(received));
    assert.equal(from.port, server.address().port);
  }
});

test('names and addresses are looked up', async () => {
  const answers = await Promise.all(Array.from({ length: 32 }, () => dns.lookup('localhost', 4)));
  for (const answer of answers) assert.equal(answer.address, host);
  assert.match((await dns.lookupService(host, 80)).hostname, /^localhost/);
});
