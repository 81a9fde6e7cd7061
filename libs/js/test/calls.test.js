import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BusClient, ResponderError } from '../src/index.js';
import { connectBus, fakeNetwork, grant, heard, heldHandler, outcome, pong } from './network.js';

const buy = (more) => ({ bus: '/shop', topic: 'buy', data: 'sword', ...more });
const request = (id, deadlineMs, more) => ({ type: 'request', sub: '1', id, data: id, deadlineMs, ...more });
const replies = (socket) => grant(socket, 'reply').map(({ id, data, error }) => [id, error?.code ?? data]);

/** The router's clock says 0 when it answers. */
async function serving(t, handler, options) {
  const connected = await connectBus(t);
  const server = connected.bus.serve({ bus: '/shop', ...options }, handler);
  grant(connected.socket, 'serve', { bus: 'id-of-shop', nowMs: 0 });
  return { ...connected, server: await server };
}

/** A client that has made a call, and so knows that the router's clock says 0. */
async function calling(t, options) {
  const connected = await connectBus(t, options);
  const first = connected.bus.request(buy());
  pong(connected.socket, 0);
  grant(connected.socket, 'request');
  await first;
  return connected;
}

test("even a socket's first call has a deadline on that socket's clock", async (t) => {
  const { network, bus, socket } = await calling(t);
  socket.drop();
  const next = await network.accept();
  [1, 2].forEach(() => bus.request(buy()));
  await network.pass(50);
  assert.deepEqual(
    next.sent.map(({ type }) => type),
    ['ping'],
  );

  pong(next, 70_000);

  assert.deepEqual(
    next.take('request').map(({ deadlineMs }) => deadlineMs),
    [74_950, 74_950],
  );
});

test('a deadline is never late, and a pong that was held up does not make it early', async (t) => {
  const { network, bus, socket } = await calling(t);
  await network.pass(9_000);
  pong(socket, 5_000);

  bus.request(buy());

  const [{ deadlineMs }] = socket.take('request');
  assert.ok(deadlineMs > 13_980 && deadlineMs <= 14_000, `${deadlineMs}`);
});

test('pings on a slow link back off to the usual pace', async (t) => {
  const { network, socket } = await calling(t);
  const startMs = network.clock.now;
  const waits = [];

  while (waits.length < 9) {
    const answeredAtMs = network.clock.now;
    while (socket.sent.length === 0) {
      await network.clock.nextAsync();
    }
    waits.push(network.clock.now - answeredAtMs);
    await network.pass(200);
    pong(socket, network.clock.now - startMs);
  }

  assert.deepEqual(waits, [5_000, 100, 200, 400, 800, 1_600, 3_200, 5_000, 5_000]);
});

test("a call resolves to its reply, or rejects with the responder's own error", async (t) => {
  const { bus, socket } = await calling(t);
  const calls = [bus.request(buy({ headers: { trace: '1' } })), outcome(bus.request(buy({ timeoutMs: 100 })))];
  const [first, second] = socket.take('request');
  const error = { code: 'sold-out', detail: 'None left.' };

  socket.push({ type: 'error', ref: second.ref, status: 422, code: 'responder-error', error });
  socket.ok(first, { data: { $bytes: 'AQ==' }, headers: { shop: 'north' } });

  const [reply, refusal] = await Promise.all(calls);
  assert.deepEqual([first.timeoutMs, first.headers, second.timeoutMs], [5_000, { trace: '1' }, 100]);
  assert.deepEqual(reply, { data: Uint8Array.of(1), headers: { shop: 'north' } });
  assert.deepEqual([refusal.responder.code, refusal.responder.message], ['sold-out', 'None left.']);
  assert.equal(refusal.uncertain, false);
});

test('a call that was sent is never repeated, and one that was not goes out with the time it has left', async (t) => {
  const { network, bus, socket } = await calling(t);
  const sent = outcome(bus.request(buy()));
  socket.drop();
  bus.request(buy({ data: 'later' }));
  const expired = outcome(bus.request(buy({ timeoutMs: 1_000 })));
  await network.pass(2_000);

  const next = network.sockets.at(-1);
  next.onopen();
  pong(next, 0);

  assert.deepEqual(
    next.take('request').map(({ data, timeoutMs }) => [data, timeoutMs]),
    [['later', 3_000]],
  );
  assert.deepEqual([(await sent).code, (await sent).uncertain], ['unavailable', true]);
  assert.deepEqual([(await expired).code, (await expired).uncertain], ['unavailable', false]);
});

test('a call that waited for a socket while the laptop slept is not sent', async (t) => {
  const network = fakeNetwork(t);
  t.mock.method(performance, 'now', () => 0);
  const call = outcome(new BusClient(network.options).request(buy()));
  network.clock.setSystemTime(Date.now() + 5_000);

  const socket = await network.accept();
  pong(socket, 0);

  assert.deepEqual(socket.take('request'), []);
  assert.equal((await call).uncertain, false);
});

test('a call ends on a silent link, and when the client is closed', async (t) => {
  const { network, bus } = await calling(t);
  const ends = [];
  [1_000, 60_000].forEach((timeoutMs) =>
    bus.request(buy({ timeoutMs })).catch((e) => ends.push([e.code, e.uncertain])),
  );

  await network.pass(1_999);
  assert.deepEqual(ends, []);
  await network.pass(1);
  bus.close();
  await network.pass(0);

  assert.deepEqual(ends, [
    ['timeout', true],
    ['closed', true],
  ]);
  assert.equal(network.clock.countTimers(), 0);
});

test("a responder's end is no reason to leave the router, but a long run of 503s is", async (t) => {
  const { network, bus, socket } = await calling(t);

  t.mock.method(Math, 'random', () => 0);

  for (let second = 0; second <= 30; second++) {
    assert.equal(socket.closedWith, undefined);
    const call = outcome(bus.request(buy()));
    socket.refuse(socket.take('request')[0], 503, 'unavailable');
    assert.equal((await call).uncertain, true);
    await network.pass(1_000);
  }

  assert.equal(network.sockets.length, 2);
});

test('any other answer breaks a run of 503s', async (t) => {
  const { network, bus, socket } = await calling(t);
  t.mock.method(Math, 'random', () => 0);

  for (let second = 1; second <= 80; second++) {
    outcome(bus.request(buy()));
    const [call] = socket.take('request');
    if (second === 20) {
      socket.ok(call);
    } else {
      socket.refuse(call, ...(second % 20 === 0 ? [404, 'no-responder'] : [503, 'unavailable']));
    }
    await network.pass(1_000);
    assert.equal(socket.closedWith, undefined);
  }
});

test('a forbidden call is made once more with a new token, while another to its bus is pending', async (t) => {
  let tokens = 0;
  const { network, bus, socket } = await calling(t, { token: () => `token-${++tokens}` });
  bus.request(buy());
  const call = bus.request(buy());
  socket.refuse(socket.take('request')[1], 403, 'forbidden');
  await network.pass(1);
  grant(socket, 'auth');
  await network.pass(1);

  grant(socket, 'request', { data: 'sold' });

  assert.deepEqual(await call, { data: 'sold' });
});

test('pending calls have a bound of their own', async (t) => {
  const { bus, socket } = await calling(t);
  const large = buy({ data: 'x'.repeat(1_000_000) });
  const pending = Array.from({ length: 16 }, () => bus.request(large));

  await assert.rejects(bus.request(large), { code: 'queue-full' });
  await assert.rejects(bus.request(buy({ timeoutMs: Infinity })), TypeError);
  bus.publish(large);
  grant(socket, 'producer');
  assert.equal(socket.take('publish').length, 1);

  grant(socket, 'request', { data: null });
  await Promise.all(pending);
  bus.request(large);
  assert.equal(socket.take('request').length, 1);
});

test('what a handler returns or throws is the reply, and only a ResponderError shows its text', async (t) => {
  const logged = t.mock.method(console, 'error', () => {});
  const ways = {
    value: ({ subject, headers }, { replyHeaders }) => Object.assign(replyHeaders, headers) && subject,
    promise: async () => 2,
    nothing: () => {},
    refusal: () => Promise.reject(new ResponderError('sold-out', 'None left.')),
    outage: () => Promise.reject(new ResponderError('unavailable')),
    busy: () => Promise.reject(new ResponderError('queue-full')),
    bug: () => JSON.parse('secret'),
    unwritable: () => NaN,
    huge: () => 'x'.repeat(2_000_000),
  };
  const { network, socket } = await serving(t, (call, context) => ways[call.data](call, context));

  socket.push(...Object.keys(ways).map((way) => request(way, 5_000, { subject: 'ann', headers: { trace: '1' } })));
  await network.pass(0);

  assert.deepEqual(socket.sent.find(({ id }) => id === 'value').headers, { trace: '1' });
  assert.doesNotMatch(socket.texts.join(), /secret/);
  assert.deepEqual(Object.fromEntries(replies(socket)), {
    value: 'ann',
    promise: 2,
    nothing: null,
    refusal: 'sold-out',
    outage: 'internal',
    busy: 'internal',
    bug: 'internal',
    unwritable: 'internal',
    huge: 'internal',
  });
  assert.equal(logged.mock.callCount(), 5);
});

test('a reply that the router refuses becomes an error, unless its call is over', async (t) => {
  t.mock.method(console, 'error', () => {});
  const { network, socket } = await serving(t, () => 1);
  socket.push(request('a', 5_000), request('b', 5_000));
  await network.pass(0);
  const [a, b] = socket.take('reply');

  socket.refuse(a, 413, 'too-large');
  socket.refuse(b, 404, 'not-found');
  await network.pass(0);

  assert.deepEqual(replies(socket), [['a', 'internal']]);
});

const pauses = {
  'the process was frozen, and its wall clock set back': (t) => {
    const thawedAtMs = performance.now() + 30_000;
    t.mock.method(performance, 'now', () => thawedAtMs);
  },
  'the laptop slept, which its steady clock did not count': (t, clock) => {
    const asleepAtMs = performance.now();
    t.mock.method(performance, 'now', () => asleepAtMs);
    clock.setSystemTime(Date.now() + 30_000);
  },
};
for (const [name, pause] of Object.entries(pauses)) {
  test(`calls that expired in the socket's buffer never start: ${name}`, async (t) => {
    const { runs, handler } = heldHandler();
    const { network, socket } = await serving(t, handler);

    pause(t, network.clock);
    socket.push(request('stale', 5_000, { expiresInMs: 5_000 }), request('fresh', 34_000));
    pong(socket, 30_000);

    assert.deepEqual(
      runs.map(({ value }) => value.data),
      ['fresh'],
    );
    assert.deepEqual(replies(socket), []);
  });
}

test('a fresh call is not dropped because the clock was read slowly', async (t) => {
  const { runs, handler } = heldHandler();
  const { network, bus, socket } = await connectBus(t);
  bus.serve({ bus: '/shop' }, handler);
  await network.pass(20_000);
  grant(socket, 'serve', { nowMs: 20_000 });

  socket.push(request('a', 25_000));
  assert.equal(runs.length, 0);
  pong(socket, 20_000);

  assert.equal(runs.length, 1);
});

test('the clock is followed by pings, of which a slow one does no harm', async (t) => {
  const { runs, handler } = heldHandler();
  const { network, socket } = await serving(t, handler);
  await network.pass(9_000);
  pong(socket, 9_000);

  socket.push(request('a', 9_100));
  await network.pass(5_000);

  assert.deepEqual([runs.length, socket.take('ping').map(({ clock }) => clock)], [1, [true]]);
});

test('a call that expires while it waits its turn never starts, and a running one is told', async (t) => {
  const { runs, handler } = heldHandler();
  const { network, socket } = await serving(t, handler, { concurrency: 1 });
  socket.push(request('a', 2_000), request('b', 1_000), request('c', 4_000));

  await network.pass(1_990);
  assert.equal(runs[0].signal.aborted, false);
  await network.pass(10);
  assert.equal(runs[0].signal.reason.code, 'timeout');
  runs[0].resolve();
  await network.pass(0);
  pong(socket, 2_000);

  assert.deepEqual(
    runs.map(({ value }) => value.data),
    ['a', 'c'],
  );
});

test('a call that expires while earlier handlers keep the thread busy never starts', async (t) => {
  const started = [];
  const { network, socket } = await serving(t, ({ data }) => {
    started.push(data);
    network.clock.now += 600;
  });

  socket.push(...['a', 'b', 'c'].map((id) => request(id, 1_000)));
  await network.pass(10);
  await network.pass(10);
  pong(socket, 1_220);

  assert.deepEqual(started, ['a', 'b']);
});

test('calls past the bound are declined at once', async (t) => {
  const { socket } = await serving(t, heldHandler().handler, { concurrency: 1 });

  socket.push(...Array.from({ length: 10_002 }, (_, id) => request(id, 5_000)));

  assert.deepEqual(replies(socket), [[10_001, 'queue-full']]);
});

test("a server comes back on the next socket, with that socket's clock and none of the old calls", async (t) => {
  const { runs, handler } = heldHandler();
  const { network, socket } = await serving(t, handler, { concurrency: 1 });
  socket.push(request('running', 5_000), request('waiting', 5_000));

  socket.drop();
  const next = await network.accept();
  assert.equal(grant(next, 'serve', { nowMs: -1e9 })[0].bus, 'id-of-shop');
  runs[0].resolve(1);
  next.push(request('new', -1e9 + 5_000));
  await network.pass(0);

  assert.equal(runs[0].signal.reason.code, 'unavailable');
  assert.deepEqual(
    runs.map(({ value }) => value.data),
    ['running', 'new'],
  );
  assert.deepEqual([socket.take('reply'), next.take('reply')], [[], []]);
});

test("a server comes back after its partition's outage, and still answers what it was asked", async (t) => {
  const { network, socket } = await serving(t, ({ data }) => data);

  socket.push({ type: 'stale', sub: '1' }, request('a', 5_000));
  socket.push({ type: 'error', ref: socket.take('serve')[0].ref, status: 503, code: 'unavailable', partition: 2 });
  await network.pass(500);

  assert.deepEqual([grant(socket, 'serve', { nowMs: 500 }).length, replies(socket)], [1, [['a', 'a']]]);
});

test('after unsubscribe no handler starts, and callers need not wait for their timeouts', async (t) => {
  const { runs, handler } = heldHandler();
  const { network, socket, server } = await serving(t, handler, { concurrency: 1 });
  socket.push(request('running', 5_000), request('waiting', 5_000));

  server.unsubscribe();
  socket.push(request('late', 5_000));
  runs[0].resolve('done');
  await network.pass(0);

  assert.deepEqual(replies(socket), [
    ['waiting', 'unavailable'],
    ['late', 'unavailable'],
    ['running', 'done'],
  ]);
});

test('a drain answers every call that the router has handed over', async (t) => {
  const { runs, handler } = heldHandler();
  const { network, bus, socket, server } = await serving(t, handler);
  const ended = heard(bus, 'ended');
  let isDrained = false;
  server.drain().then(() => (isDrained = true));
  socket.push(request('late', 5_000));
  grant(socket, 'unsubscribe');
  await network.pass(0);
  pong(socket);
  await network.pass(0);
  assert.equal(isDrained, false);

  runs[0].resolve('done');
  await network.pass(0);
  pong(socket);
  await network.pass(0);

  assert.deepEqual([isDrained, replies(socket), ended], [true, [['late', 'done']], []]);
});
