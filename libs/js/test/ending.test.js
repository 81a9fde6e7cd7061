// Every call ends, with a result or its true cause, and one bad call harms no other.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BusClient, NamingClient, Peer } from '../src/index.js';
import { admit, fakeNetwork, grant, greet, heard, outcome } from './network.js';

const note = (data) => ({ bus: '/A', topic: 'note', data });
const endsOf = async (calls) => (await Promise.all(calls)).map((end) => end?.code ?? 'done');
const CUT = { 'nick\ud83d': 1 };

/** Plays a service that cannot read half an emoji, and answers readable requests only after everything else. */
function serveAllButHalfEmojis(socket) {
  const readable = [];
  while (socket.texts.length > 0) {
    const text = socket.texts.shift();
    const frame = JSON.parse(text);
    if (text.includes('\\ud83d')) {
      socket.push({ type: 'error', status: 400, code: 'bad-json', detail: 'Not valid JSON' });
    } else if (frame.type !== 'ping') {
      readable.push(frame);
    } else if (Object.keys(frame).length > 2) {
      socket.refuse(frame, 400, 'unknown-field');
    } else {
      socket.push({ type: 'pong', ref: frame.ref });
    }
  }
  readable.forEach((frame) => socket.ok(frame));
  return readable;
}

const clients = {
  async publish(network) {
    const client = new BusClient(network.options);
    const socket = await network.accept();
    client.publish(note(0));
    grant(socket, 'producer');
    return { client, socket, call: (data) => client.publish(note(data)) };
  },
  async send(network) {
    const client = new Peer(network.peerOptions);
    const socket = await admit(network);
    return { client, socket, call: (data) => client.sendObject({ target: 'A', prefix: 'P', data }) };
  },
  async register(network) {
    const client = new NamingClient(network.options);
    const socket = await greet(network);
    let id = 0;
    const call = (metadata) => client.register({ service: 'zone', id: `z${++id}`, addresses: [], metadata });
    return { client, socket, call };
  },
};

for (const [type, connect] of Object.entries(clients)) {
  test(`a ${type} that the service cannot read is refused alone, and the others take effect once`, async (t) => {
    const { client, socket, call } = await connect(fakeNetwork(t));
    const errors = heard(client, 'error');
    socket.texts.length = 0;

    const calls = [{ a: '1' }, CUT, { a: '2' }, CUT, { a: '3' }].map((value) => outcome(call(value)));
    const taken = serveAllButHalfEmojis(socket).filter((frame) => frame.type === type);

    assert.deepEqual(await endsOf(calls), ['done', 'bad-json', 'done', 'bad-json', 'done']);
    assert.deepEqual([taken.length, errors, socket.closedWith], [3, [], undefined]);
  });

  test(`a ${type} whose size closes the socket is refused, and not repeated`, async (t) => {
    const network = fakeNetwork(t);
    const { socket, call } = await connect(network);
    const [small, large] = [{ a: 'x' }, { a: 'x'.repeat(5_000) }].map((value) => outcome(call(value)));

    socket.drop(1009);
    const second = await { publish: () => network.accept(), send: admit, register: greet }[type](network);
    grant(second, 'producer');
    grant(second, type);

    assert.deepEqual(await endsOf([small, large]), ['done', 'too-large']);
    assert.ok(second.texts.every((text) => text.length < 5_000));
  });
}

test('a field of the protocol cannot be set through a call', async (t) => {
  const network = fakeNetwork(t);
  const calls = [
    new BusClient(network.options).publish({ ...note(1), ref: 1 }),
    new Peer(network.peerOptions).sendObject({ target: 'A', prefix: 'P', data: 1, ref: 1 }),
    new NamingClient(network.options).register({ service: 'zone', id: '1', addresses: [], ref: 1 }),
  ];

  for (const error of await Promise.all(calls.map(outcome))) {
    assert.match(String(error), /^TypeError: Unknown option 'ref'/);
  }
});

test('a subscription that cannot be written does not stop those behind it', async (t) => {
  const network = fakeNetwork(t);
  const bus = new BusClient(network.options);
  const [bad, good] = [new Set(['/A']), '/A'].map((path) => outcome(bus.subscribe({ bus: path }, () => {})));

  grant(await network.accept(), 'subscribe');

  assert.deepEqual([(await bad).name, (await good).bus], ['TypeError', '/A']);
});

test('a bad prefix that is added during an outage is refused alone, and the peer comes back', async (t) => {
  const network = fakeNetwork(t);
  const peer = new Peer(network.peerOptions);
  const errors = heard(peer, 'error');
  fetch.mock.mockImplementation(async () => ({ status: 400, json: () => ({ status: 400, code: 'bad-request' }) }));
  (await admit(network)).drop();
  ['GOOD', ' BAD'].forEach((prefix) => peer.handle(prefix, () => {}));
  await network.pass(0);
  network.sockets.at(-1).onerror();
  await network.pass(1);

  const socket = await admit(network);
  const [good, bad] = socket.take('listen');
  socket.ok(good);
  socket.refuse(bad, 400, 'bad-request');
  socket.drop();

  assert.deepEqual([socket.url.searchParams.getAll('objects'), errors.length], [[], 1]);
  assert.deepEqual((await admit(network)).url.searchParams.getAll('objects'), ['GOOD']);
});

test('a wrong token is named also while another replica is down', async (t) => {
  const network = fakeNetwork(t);
  network.isDown = true;
  fetch.mock.mockImplementation(async (url) => {
    assert.match(url, /localhost:1/);
    return { status: 401, json: () => ({ status: 401, code: 'unauthorized' }) };
  });
  const bus = new BusClient({ ...network.options, url: ['ws://localhost:1', 'ws://localhost:2'], token: 'wrong' });
  const errors = heard(bus, 'error');
  const subscribed = outcome(bus.subscribe({ bus: '/A' }, () => {}));

  await network.pass(30_000);

  assert.deepEqual(errors.map(({ code }) => code).sort(), ['unauthorized', 'unavailable']);
  assert.equal((await subscribed).code, 'unauthorized');
});

const answering = (status, code, detail) => async () => ({ status, json: () => ({ status, code, detail }) });
const outages = {
  'login is down': { token: () => Promise.reject(new Error('login is down')) },
  'max-sockets': { answer: answering(429, 'too-many', 'It has its max-sockets.') },
  'Upgrade and Host': { answer: answering(400, 'upgrade-required', 'Open a WebSocket.') },
  'Cannot reach http://localhost:1': {},
};
for (const [cause, { token, answer }] of Object.entries(outages)) {
  test(`a publish that an outage outlasts names its cause: ${cause}`, async (t) => {
    const network = fakeNetwork(t);
    network.isDown = true;
    fetch.mock.mockImplementation(answer ?? (() => Promise.reject(new TypeError('fetch failed'))));
    const bus = new BusClient({ ...network.options, token, retryMs: 1_000 });
    heard(bus, 'error');
    const published = outcome(bus.publish(note(1)));

    await network.pass(1_250);

    assert.match((await published).message, new RegExp(cause));
  });
}

test('a publish that waited for a router without Redis says so', async (t) => {
  const network = fakeNetwork(t);
  const bus = new BusClient({ ...network.options, retryMs: 1_000 });
  const published = outcome(bus.publish(note(1)));
  const socket = await network.accept();

  const [{ ref }] = socket.take('producer');
  socket.push({ type: 'error', ref, status: 503, code: 'unavailable', detail: 'Redis is away.' });
  await network.pass(1_250);

  assert.equal((await published).message, 'Redis is away.');
});

for (const text of ['<html>', 'null', new ArrayBuffer(1)]) {
  test(`a socket that is sent ${text} is dialled again`, async (t) => {
    const network = fakeNetwork(t);
    new BusClient(network.options);
    const socket = await network.accept();

    socket.pushText(text);

    assert.notEqual(await network.accept(), socket);
  });
}

const badLogins = {
  'throws what has no text': () => Promise.reject(Object.create(null)),
  'throws a symbol': () => Promise.reject(Symbol('down')),
  'returns no string': () => ({ token: 'good' }),
};
for (const [fault, badLogin] of Object.entries(badLogins)) {
  test(`a token function that ${fault} does not end redialling`, async (t) => {
    const network = fakeNetwork(t);
    const token = t.mock.fn(() => 'good', badLogin, { times: 2 });
    const errors = heard(new BusClient({ ...network.options, token }), 'error');

    assert.equal((await network.accept()).url.searchParams.get('access_token'), 'good');
    assert.equal(errors[0].code, 'no-token');
  });
}
