import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BusClient } from '../src/index.js';
import { fakeNetwork, heard, outcome } from './network.js';

const jwt = (claims) => `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.signature`;

test('a runtime without WebSocket is told its three ways out', () => {
  assert.throws(() => new BusClient({ url: 'http://localhost:1', WebSocket: null }), /Node 22.*--experimental.*option/);
});

test('an address may be written in any usual way', async (t) => {
  const network = fakeNetwork(t);
  for (const url of [
    'http://localhost:1',
    ' HTTP://localhost:1/ ',
    'ws://localhost:1/v1/ws',
    new URL('ws://localhost:1'),
  ]) {
    const bus = new BusClient({ ...network.options, url });
    assert.equal((await network.accept()).url.href, 'ws://localhost:1/v1/ws?batch=true');
    bus.close();
  }
  assert.throws(() => new BusClient({ ...network.options, url: 'localhost:1' }), /'url' must be an http/);
  assert.throws(() => new BusClient({ ...network.options, url: undefined }), /'url' is missing/);
});

test('an outage tries every replica at least every two seconds, and is reported once', async (t) => {
  const network = fakeNetwork(t);
  network.isDown = true;
  const token = t.mock.fn(() => jwt({ exp: Date.now() / 1000 + 3600 }));
  const errors = heard(
    new BusClient({ ...network.options, url: ['ws://localhost:1', 'ws://localhost:2'], token }),
    'error',
  );

  await network.pass(60_000);

  for (const port of ['1', '2']) {
    const times = network.sockets.filter(({ url }) => url.port === port).map((socket) => socket.dialledAt);
    assert.ok(times.length >= 30 && times.length < 80, `${times.length} dials`);
    assert.ok(times.slice(1).every((time, index) => time - times[index] <= 2_000));
  }
  assert.deepEqual(
    errors.map((error) => error.code),
    ['unavailable'],
  );
  assert.equal(token.mock.callCount(), 1);
});

test('a quiet link is pinged, kept while it answers, and left once it does not', async (t) => {
  const network = fakeNetwork(t);
  const bus = new BusClient(network.options);
  const socket = await network.accept();
  for (let round = 0; round < 5; round++) {
    await network.pass(5_000);
    assert.equal(socket.take('ping').length, 1);
    socket.push({ type: 'pong' });
  }

  await network.pass(10_000);
  assert.equal(bus.isConnected, true);
  await network.pass(2_500);

  assert.equal(socket.closedWith, 4000);
  assert.equal(bus.isConnected, false);
});

test('a slow upload is not taken for a dead link', async (t) => {
  const network = fakeNetwork(t);
  const bus = new BusClient(network.options);
  const socket = await network.accept();

  for (socket.bufferedAmount = 30_000; socket.bufferedAmount > 0; socket.bufferedAmount -= 1_000) {
    await network.pass(1_000);
  }

  assert.equal(bus.isConnected, true);
});

for (const [clockName, skewSeconds] of Object.entries({ right: 0, 'hours slow': 7200, 'hours fast': -7200 })) {
  test(`a token is renewed halfway to its expiry on a clock that is ${clockName}`, async (t) => {
    const network = fakeNetwork(t);
    const mint = () => jwt({ iat: Date.now() / 1000 + skewSeconds, exp: Date.now() / 1000 + skewSeconds + 40 });
    new BusClient({ ...network.options, token: async () => mint(), silenceMs: 1e6 });
    const socket = await network.accept();
    assert.equal(socket.url.searchParams.get('access_token'), mint());

    await network.pass(19_999);
    assert.deepEqual(socket.take('auth'), []);
    await network.pass(1);

    assert.equal(socket.take('auth')[0].token, mint());
  });
}

test('a renewal that the socket refuses opens a new one', async (t) => {
  const network = fakeNetwork(t);
  const tokens = ['first', 'second'];
  new BusClient({ ...network.options, token: () => tokens.shift(), silenceMs: 1e6 });
  const socket = await network.accept();
  await network.pass(30_000);

  socket.refuse(socket.take('auth')[0], 403, 'forbidden');

  assert.equal((await network.accept()).url.searchParams.get('access_token'), 'second');
});

test('a token function that fails costs one attempt, not the client', async (t) => {
  const network = fakeNetwork(t);
  const token = t.mock.fn(
    () => 'good',
    () => Promise.reject(new Error('login is down')),
    { times: 3 },
  );
  const errors = heard(new BusClient({ ...network.options, token }), 'error');

  assert.equal((await network.accept()).url.searchParams.get('access_token'), 'good');
  assert.deepEqual(
    errors.map((error) => error.message),
    ['The token function failed: Error: login is down'],
  );
});

test('a token function that hangs is reported and asked again', async (t) => {
  const network = fakeNetwork(t);
  const token = t.mock.fn(
    () => 'good',
    () => new Promise(() => {}),
    { times: 1 },
  );
  const errors = heard(new BusClient({ ...network.options, token }), 'error');

  assert.equal((await network.accept()).url.searchParams.get('access_token'), 'good');
  assert.deepEqual(
    errors.map((error) => error.message),
    ['The token function failed: Error: no answer within 10000 ms'],
  );
});

test('a token function that is always late still lets the client in', async (t) => {
  const network = fakeNetwork(t);
  const token = () => new Promise((resolve) => setTimeout(resolve, 15_000, 'late'));
  heard(new BusClient({ ...network.options, token }), 'error');

  assert.equal((await network.accept()).url.searchParams.get('access_token'), 'late');
});

test('closing does not wait for a token function', async (t) => {
  const network = fakeNetwork(t);
  const bus = new BusClient({ ...network.options, token: () => new Promise(() => {}) });
  await network.pass(1);

  bus.close();

  assert.equal(network.clock.countTimers(), 0);
});

test('closing rejects what is unanswered and leaves no timer behind', async (t) => {
  const network = fakeNetwork(t);
  const bus = new BusClient({ ...network.options, token: () => 'token' });
  const socket = await network.accept();
  const waiting = [bus.publish({ bus: '/A', topic: 't', data: 1 }), bus.subscribe({ bus: '/A' }, () => {})].map(
    outcome,
  );
  socket.ok(socket.take('producer')[0]);

  bus.close();

  const [publish, subscribe] = await Promise.all(waiting);
  assert.deepEqual([publish.code, publish.uncertain, subscribe.code], ['closed', true, 'closed']);
  assert.equal(socket.closedWith, 1000);
  assert.equal(network.clock.countTimers(), 0);
});

test('a replica that is full is waited out, and one that refuses the token twice is not', async (t) => {
  const network = fakeNetwork(t);
  network.isDown = true;
  const answer = (status, code) => fetch.mock.mockImplementation(async () => ({ status, json: () => ({ code }) }));
  const bus = new BusClient(network.options);
  heard(bus, 'error');
  const failures = [];
  bus.publish({ bus: '/A', topic: 't', data: 1 }).catch((error) => failures.push(error.code));

  answer(429, 'too-many');
  await network.pass(10_000);
  assert.deepEqual(failures, []);
  answer(401, 'unauthorized');
  await network.pass(4_000);

  assert.deepEqual(failures, ['unauthorized']);
});

test('a runtime that forbids the socket is reported, without the token', async (t) => {
  const network = fakeNetwork(t);
  class WebSocket {
    constructor(url) {
      throw new DOMException(`No insecure socket to ${url}`, 'SecurityError');
    }
  }
  const errors = heard(new BusClient({ ...network.options, WebSocket, token: 'secret' }), 'error');

  await network.pass(5_000);

  assert.deepEqual(
    errors.map((error) => error.message),
    ['This runtime refuses a WebSocket to http://localhost:1 (SecurityError).'],
  );
});
